import { compareText } from "../../model/json.js";
import { mergeNotes, withNotes } from "./notes.js";
import {
  alternativesOf,
  holds,
  NEVER,
  type Definition,
  type ObjectNode,
  type Property,
  type TypeNode,
  UNKNOWN,
} from "./type-node.js";

export function sortProperties(properties: Property[]): Property[] {
  return properties.sort((a, b) => Number(b.required) - Number(a.required) || compareText(a.key, b.key));
}

/**
 * Chooses the type of an object's index signature. TypeScript needs it to allow every listed property too, so the
 * printer repeats their types there. Nested objects would double the text at each level, so those get `unknown`.
 */
export function restBeside(properties: Property[], rest: TypeNode | undefined): TypeNode | undefined {
  return rest && properties.some(({ node }) => node.kind === "unknown" || holds(node, "object")) ? UNKNOWN : rest;
}

/** Builds the union of the nodes and drops their notes. */
export function unite(nodes: TypeNode[]): TypeNode {
  const members = new Map<string | Definition | TypeNode, TypeNode>();
  for (const member of nodes.flatMap(alternativesOf)) {
    if (member.kind === "unknown") return withNotes(member, undefined);
    if (member.kind !== "never") members.set(identityOf(member), withNotes(member, undefined));
  }
  const list = [...members.values()];
  return list.length > 1 ? { kind: "union", members: list } : (list[0] ?? NEVER);
}

/** A key for removing duplicates from a union. It catches only the cheap cases, since a duplicate is harmless. */
function identityOf(node: TypeNode): string | Definition | TypeNode {
  if (node.kind === "literal") return JSON.stringify(node.value);
  if (node.kind === "reference") return node.target;
  if (isAnyObject(node)) return "object";
  return "items" in node || "properties" in node || "members" in node ? node : node.kind;
}

/** Builds a type that allows every value that both nodes allow, with the notes of both. */
export function intersect(a: TypeNode, b: TypeNode): TypeNode {
  return withNotes(overlap(a, b), mergeNotes([a.notes, b.notes]));
}

/** Splits the list in halves, so that a long `allOf` does not copy its properties once per branch. */
export function intersectAll(nodes: TypeNode[]): TypeNode {
  if (nodes.length < 2) return nodes[0] ?? UNKNOWN;
  const half = Math.ceil(nodes.length / 2);
  return intersect(intersectAll(nodes.slice(0, half)), intersectAll(nodes.slice(half)));
}

function overlap(a: TypeNode, b: TypeNode): TypeNode {
  if (a.kind === "unknown" || b.kind === "never") return b;
  if (b.kind === "unknown" || a.kind === "never") return a;
  const [left, right] = [byFamily(a), byFamily(b)];
  if (left.has("opaque") || right.has("opaque")) return intersectionOf(a, b);
  return unite([...left].map(([family, members]) => overlapInFamily(members, right.get(family) ?? [])));
}

/** A family is a JSON type, so two families share no value. It is "opaque" where it cannot be told yet. */
function familyOf(node: TypeNode): string {
  if (node.kind === "literal") return typeof node.value;
  if (node.kind === "tuple") return "array";
  if (node.kind === "blob") return "opaque";
  if (node.kind !== "intersection" && node.kind !== "union") return node.kind === "reference" ? "opaque" : node.kind;
  const [family = "opaque", ...others] = new Set(node.members.map(familyOf));
  return others.length === 0 ? family : "opaque";
}

function byFamily(node: TypeNode): Map<string, TypeNode[]> {
  const families = new Map<string, TypeNode[]>();
  for (const member of alternativesOf(node)) {
    const family = familyOf(member);
    if (!families.get(family)?.push(member)) families.set(family, [member]);
  }
  return families;
}

function overlapInFamily(left: TypeNode[], right: TypeNode[]): TypeNode {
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
  return intersectionOf(a, b);
}

function isAnyObject(node: TypeNode): boolean {
  return node.kind === "object" && node.properties.length === 0 && node.openByDefault === true;
}

function isWholeFamily(node: TypeNode): boolean {
  if (node.kind === "array") return node.items.kind === "unknown";
  return isAnyObject(node) || ["string", "number", "boolean", "null", "void"].includes(node.kind);
}

function mergeObjects(a: ObjectNode, b: ObjectNode): TypeNode {
  const merged = new Map(a.properties.map((property) => [property.key, property]));
  for (const property of b.properties) {
    const { key, node, required } = property;
    const known = merged.get(key);
    merged.set(
      key,
      known ? { key, node: intersect(known.node, node), required: required || known.required } : property,
    );
  }
  const properties = sortProperties([...merged.values()]);
  if (a.openByDefault && b.openByDefault) return { ...a, properties };
  const [first, second] = [a, b].map((side) => (side.openByDefault ? undefined : side.rest));
  const rest = first && second ? overlap(first, second) : (first ?? second);
  return { kind: "object", properties, rest: restBeside(properties, rest) };
}

/** Keeps the intersection as `A & B` for the compiler to resolve, since expanding unions could be very long. */
function intersectionOf(a: TypeNode, b: TypeNode): TypeNode {
  if (isAnyObject(a)) return b;
  if (isAnyObject(b)) return a;
  const sides = [isOpenByDefault(b) ? a : close(a), isOpenByDefault(a) ? b : close(b)];
  const members = sides.flatMap((side) => (side.kind === "intersection" ? side.members : [withNotes(side, undefined)]));
  return { kind: "intersection", members };
}

function isOpenByDefault(node: TypeNode): boolean {
  if (node.kind === "object") return node.openByDefault === true;
  if (node.kind === "union" || node.kind === "intersection") return node.members.every(isOpenByDefault);
  return node.kind !== "reference";
}

/** Drops default index signatures, because a single one in an intersection would allow every misspelt key. */
function close(node: TypeNode): TypeNode {
  if (node.kind === "union" || node.kind === "intersection") return { ...node, members: node.members.map(close) };
  return node.kind === "object" && node.openByDefault ? { kind: "object", properties: node.properties } : node;
}
