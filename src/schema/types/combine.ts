import { compareText } from "../../model/json.js";
import { mergeNotes, withNotes } from "./notes.js";
import {
  alternativesOf,
  holds,
  NEVER,
  type Definition,
  type ObjectShape,
  type Property,
  type Shape,
  UNKNOWN,
} from "./type-node.js";

export function sortProperties(properties: Property[]): Property[] {
  return properties.sort((a, b) => Number(b.required) - Number(a.required) || compareText(a.key, b.key));
}

/**
 * An index signature must admit the type of each property too, so the printer repeats them all in it.
 * For nested objects that would double the text at every level.
 */
export function restBeside(properties: Property[], rest: Shape | undefined): Shape | undefined {
  return rest && properties.some(({ shape }) => shape.kind === "unknown" || holds(shape, "object")) ? UNKNOWN : rest;
}

/** The union of the shapes, without their notes. */
export function unite(shapes: Shape[]): Shape {
  const members = new Map<string | Definition | Shape, Shape>();
  for (const member of shapes.flatMap(alternativesOf)) {
    if (member.kind === "unknown") return withNotes(member, undefined);
    if (member.kind !== "never") members.set(identityOf(member), withNotes(member, undefined));
  }
  const list = [...members.values()];
  return list.length > 1 ? { kind: "union", members: list } : (list[0] ?? NEVER);
}

/** Spots the repeats that are cheap to spot. Any other is harmless. */
function identityOf(shape: Shape): string | Definition | Shape {
  if (shape.kind === "literal") return JSON.stringify(shape.value);
  if (shape.kind === "reference") return shape.target;
  if (isAnyObject(shape)) return "object";
  return "items" in shape || "properties" in shape || "members" in shape ? shape : shape.kind;
}

/** A shape that admits every value that both admit, with the notes of both. */
export function intersect(a: Shape, b: Shape): Shape {
  return withNotes(overlap(a, b), mergeNotes([a.notes, b.notes]));
}

/** By halves, so that a long `allOf` does not copy its properties once per branch. */
export function intersectAll(shapes: Shape[]): Shape {
  if (shapes.length < 2) return shapes[0] ?? UNKNOWN;
  const half = Math.ceil(shapes.length / 2);
  return intersect(intersectAll(shapes.slice(0, half)), intersectAll(shapes.slice(half)));
}

function overlap(a: Shape, b: Shape): Shape {
  if (a.kind === "unknown" || b.kind === "never") return b;
  if (b.kind === "unknown" || a.kind === "never") return a;
  const [left, right] = [byFamily(a), byFamily(b)];
  if (left.has("opaque") || right.has("opaque")) return leaveToCompiler(a, b);
  return unite([...left].map(([family, members]) => overlapInFamily(members, right.get(family) ?? [])));
}

/** Values of different families never overlap. What a reference holds is not known yet. */
function familyOf(shape: Shape): string {
  if (shape.kind === "literal") return typeof shape.value;
  if (shape.kind === "tuple") return "array";
  if (shape.kind === "blob") return "opaque";
  if (shape.kind !== "intersection" && shape.kind !== "union")
    return shape.kind === "reference" ? "opaque" : shape.kind;
  const [family = "opaque", ...others] = new Set(shape.members.map(familyOf));
  return others.length === 0 ? family : "opaque";
}

function byFamily(shape: Shape): Map<string, Shape[]> {
  const families = new Map<string, Shape[]>();
  for (const member of alternativesOf(shape)) {
    const family = familyOf(member);
    if (!families.get(family)?.push(member)) families.set(family, [member]);
  }
  return families;
}

function overlapInFamily(left: Shape[], right: Shape[]): Shape {
  if (right.length === 0) return NEVER;
  if (left.some(isWholeFamily)) return unite(right);
  if (right.some(isWholeFamily)) return unite(left);
  if ([...left, ...right].every(({ kind }) => kind === "literal")) {
    const values = new Set(right.map(identityOf));
    return unite(left.filter((member) => values.has(identityOf(member))));
  }
  const [a, b] = [unite(left), unite(right)];
  if (a.kind === "object" && b.kind === "object") return mergeObjects(a, b);
  if (a.kind === "array" && b.kind === "array") return { kind: "array", items: overlap(a.items, b.items) };
  return leaveToCompiler(a, b);
}

function isAnyObject(shape: Shape): boolean {
  return shape.kind === "object" && shape.properties.length === 0 && shape.openByDefault === true;
}

function isWholeFamily(shape: Shape): boolean {
  if (shape.kind === "array") return shape.items.kind === "unknown";
  return isAnyObject(shape) || ["string", "number", "boolean", "null", "void"].includes(shape.kind);
}

function mergeObjects(a: ObjectShape, b: ObjectShape): Shape {
  const merged = new Map(a.properties.map((property) => [property.key, property]));
  for (const property of b.properties) {
    const { key, shape, required } = property;
    const known = merged.get(key);
    merged.set(
      key,
      known ? { key, shape: intersect(known.shape, shape), required: required || known.required } : property,
    );
  }
  const properties = sortProperties([...merged.values()]);
  if (a.openByDefault && b.openByDefault) return { ...a, properties };
  const [first, second] = [a, b].map((side) => (side.openByDefault ? undefined : side.rest));
  const rest = first && second ? overlap(first, second) : (first ?? second);
  return { kind: "object", properties, rest: restBeside(properties, rest) };
}

/** An `&` stays as short as the schema, where multiplying unions out would not. */
function leaveToCompiler(a: Shape, b: Shape): Shape {
  if (isAnyObject(a)) return b;
  if (isAnyObject(b)) return a;
  const sides = [isOpenByDefault(b) ? a : close(a), isOpenByDefault(a) ? b : close(b)];
  const members = sides.flatMap((side) => (side.kind === "intersection" ? side.members : [withNotes(side, undefined)]));
  return { kind: "intersection", members };
}

function isOpenByDefault(shape: Shape): boolean {
  if (shape.kind === "object") return shape.openByDefault === true;
  if (shape.kind === "union" || shape.kind === "intersection") return shape.members.every(isOpenByDefault);
  return shape.kind !== "reference";
}

/** One index signature in an intersection would let every misspelt key through. */
function close(shape: Shape): Shape {
  if (shape.kind === "union" || shape.kind === "intersection") return { ...shape, members: shape.members.map(close) };
  return shape.kind === "object" && shape.openByDefault ? { kind: "object", properties: shape.properties } : shape;
}
