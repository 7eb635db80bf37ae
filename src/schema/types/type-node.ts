/** What a schema says that a type can express. Its only strings are keys, literal values and notes. */
export type Shape = (Simple | Literal | List | Tuple | ObjectShape | Union | Intersection | Reference) & {
  notes?: Notes | undefined;
};

interface Simple {
  kind: "unknown" | "never" | "string" | "number" | "boolean" | "null" | "blob" | "void";
}

interface Literal {
  kind: "literal";
  value: string | number | boolean;
}

interface List {
  kind: "array";
  items: Shape;
}

interface Tuple {
  kind: "tuple";
  items: Shape[];
  /** How many of the items must be there. */
  required: number;
  rest?: Shape | undefined;
}

export interface ObjectShape {
  kind: "object";
  /** Required ones first, then in code-unit order. */
  properties: Property[];
  /** The values of unlisted keys. Without it the object is closed. */
  rest?: Shape | undefined;
  /** Open only because it lists no properties: a schema beside it that does list some closes it. */
  openByDefault?: boolean;
}

export interface Property {
  key: string;
  shape: Shape;
  required: boolean;
}

interface Union {
  kind: "union";
  members: Shape[];
}

interface Intersection {
  kind: "intersection";
  members: Shape[];
}

interface Reference {
  kind: "reference";
  target: Definition;
}

/** What a schema says that only a comment can express. */
export interface Notes {
  paragraphs: string[];
  /** Such as `@default 10`. */
  tags: string[];
}

/** A shape with a name. References make a graph of these, which may have cycles. */
export interface Definition {
  /** The words to build a name from. */
  label: string;
  /** A tool's whole input or output, a part of one, or one of the server's `definitions`. */
  origin: "input" | "output" | "local" | "server";
  /** Names the schema that it comes from, in warnings. */
  place: string;
  shape: Shape;
}

export const UNKNOWN: Shape = { kind: "unknown" };
export const NEVER: Shape = { kind: "never" };
export const ANY_OBJECT: Shape = { kind: "object", properties: [], rest: UNKNOWN, openByDefault: true };

function partsOf(shape: Shape): Shape[] {
  switch (shape.kind) {
    case "array":
      return [shape.items];
    case "tuple":
      return shape.rest ? [...shape.items, shape.rest] : shape.items;
    case "object":
      return shape.properties.map((property) => property.shape).concat(shape.rest ?? []);
    case "union":
    case "intersection":
      return shape.members;
    default:
      return [];
  }
}

export function holds(shape: Shape, kind: Shape["kind"]): boolean {
  return shape.kind === kind || partsOf(shape).some((part) => holds(part, kind));
}

/** Visits a shape and all within it, inner ones first, without following references. */
export function visitShapes(shape: Shape, visit: (shape: Shape) => void): void {
  for (const part of partsOf(shape)) visitShapes(part, visit);
  visit(shape);
}

/** The definitions that a shape names. */
export function targetsOf(shape: Shape): Definition[] {
  const targets = new Set<Definition>();
  visitShapes(shape, (part) => part.kind === "reference" && targets.add(part.target));
  return [...targets];
}

export function alternativesOf(shape: Shape): Shape[] {
  return shape.kind === "union" ? shape.members : [shape];
}

/** Equal for shapes that print alike, comments included, if `nameOf` tells definitions apart. */
export function fingerprint(shape: Shape, nameOf: (target: Definition) => string | number): string {
  return JSON.stringify(shape, (key, value: unknown) => (key === "target" ? nameOf(value as Definition) : value));
}
