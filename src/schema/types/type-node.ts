/** The intermediate form between JSON Schema and TypeScript. It holds only what a type can express, plus notes. */
export type TypeNode = { notes?: Notes | undefined } & (
  | { kind: "unknown" | "never" | "string" | "number" | "boolean" | "null" | "blob" | "void" }
  | { kind: "literal"; value: string | number | boolean }
  | { kind: "array"; items: TypeNode }
  // The first `required` items of a tuple must be present, and the others are optional.
  | { kind: "tuple"; items: TypeNode[]; required: number; rest?: TypeNode | undefined }
  | ObjectNode
  | { kind: "union"; members: TypeNode[] }
  | { kind: "intersection"; members: TypeNode[] }
  | { kind: "reference"; target: Definition }
);

export interface ObjectNode {
  kind: "object";
  /** Required properties come first, and each group is sorted by key in code-unit order. */
  properties: Property[];
  /** The type of the values under unlisted keys. Without it, the object allows no other keys. */
  rest?: TypeNode | undefined;
  /** The object is open only because it lists no properties. Intersecting it with one that lists some closes it. */
  openByDefault?: boolean;
}

export interface Property {
  key: string;
  node: TypeNode;
  required: boolean;
}

/** The parts of a schema that a type cannot express, which are printed as a doc comment. */
export interface Notes {
  paragraphs: string[];
  /** JSDoc tags, such as `@default 10`. */
  tags: string[];
}

/** A type that is declared under a name. References link definitions into a graph, which may have cycles. */
export interface Definition {
  /** The words to build a name from. */
  label: string;
  /** Whether it is a tool's whole input or output, a part of one ("local"), or in the server's `definitions`. */
  origin: "input" | "output" | "local" | "server";
  /** Says in warnings which schema it comes from. */
  place: string;
  node: TypeNode;
}

export const UNKNOWN: TypeNode = { kind: "unknown" };
export const NEVER: TypeNode = { kind: "never" };
export const ANY_OBJECT: TypeNode = { kind: "object", properties: [], rest: UNKNOWN, openByDefault: true };

function partsOf(node: TypeNode): TypeNode[] {
  switch (node.kind) {
    case "array":
      return [node.items];
    case "tuple":
      return node.rest ? [...node.items, node.rest] : node.items;
    case "object":
      return node.properties.map((property) => property.node).concat(node.rest ?? []);
    case "union":
    case "intersection":
      return node.members;
    default:
      return [];
  }
}

export function holds(node: TypeNode, kind: TypeNode["kind"]): boolean {
  return node.kind === kind || partsOf(node).some((part) => holds(part, kind));
}

/** Visits a node and its descendants, children first, without following references. */
export function visitNodes(node: TypeNode, visit: (node: TypeNode) => void): void {
  for (const part of partsOf(node)) visitNodes(part, visit);
  visit(node);
}

/** Lists the definitions that a node refers to directly. */
export function targetsOf(node: TypeNode): Definition[] {
  const targets = new Set<Definition>();
  visitNodes(node, (part) => part.kind === "reference" && targets.add(part.target));
  return [...targets];
}

export function alternativesOf(node: TypeNode): TypeNode[] {
  return node.kind === "union" ? node.members : [node];
}

/** Returns equal strings for nodes that print alike, including comments, if `nameOf` tells definitions apart. */
export function fingerprint(node: TypeNode, nameOf: (target: Definition) => string | number): string {
  const text = JSON.stringify(node, (key, value: unknown) => (key === "target" ? nameOf(value as Definition) : value));
  // Generated type names can end in a hash of this text, so a property's type must keep this key in it.
  return text.replaceAll(',"node":', ',"shape":');
}
