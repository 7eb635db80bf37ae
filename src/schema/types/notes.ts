import type { Json, JsonObject } from "../../model/json.js";
import { alternativesOf, type Notes, type TypeNode } from "./type-node.js";

const LIMIT_KEYWORDS = [
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minProperties",
  "maxProperties",
];
const TEXT_KEYWORDS = ["format", "pattern", "contentEncoding", "contentMediaType"];

/** Collects the description and doc tags of a schema. `node` is the type that the schema was converted to. */
export function notesOf(schema: JsonObject, node: TypeNode): Notes | undefined {
  const description = typeof schema.description === "string" ? schema.description.trim() : "";
  const tags: string[] = [];
  if (schema.deprecated === true) tags.push("@deprecated");
  if (hasDefault(schema, node)) tags.push(`@default ${JSON.stringify(schema.default)}`);
  if (isInteger(schema) && !schema.enum) tags.push("@integer");
  for (const keyword of LIMIT_KEYWORDS) {
    if (isRealLimit(keyword, schema[keyword])) tags.push(`@${keyword} ${JSON.stringify(schema[keyword])}`);
  }
  if (schema.uniqueItems === true) tags.push("@uniqueItems");
  for (const keyword of TEXT_KEYWORDS) {
    const text = schema[keyword];
    if (typeof text === "string" && text) tags.push(`@${keyword} ${text}`);
  }
  if (Array.isArray(schema.examples)) {
    for (const example of schema.examples) tags.push(`@example ${JSON.stringify(example)}`);
  }
  return description || tags.length > 0 ? { paragraphs: description ? [description] : [], tags } : undefined;
}

function isInteger({ type }: JsonObject): boolean {
  return type === "integer" || (Array.isArray(type) && type.includes("integer") && !type.includes("number"));
}

/** Python servers put `default: null` on types that refuse null, where it would invite a wrong call. */
function hasDefault(schema: JsonObject, node: TypeNode): boolean {
  if (schema.default !== null) return schema.default !== undefined;
  return alternativesOf(node).some(({ kind }) => kind === "null");
}

/** Zod bounds every integer by the safe range, which tells a reader nothing. */
function isRealLimit(keyword: string, value: Json | undefined): boolean {
  if (typeof value !== "number") return value === true && keyword.startsWith("exclusive");
  return Math.abs(value) !== Number.MAX_SAFE_INTEGER && !(value === 0 && /^min[A-Z]|^maxProperties$/.test(keyword));
}

/** Uses a property's title as its description, unless it has a description or the title only repeats the key. */
export function titleNotes(key: string, schema: JsonObject): Notes | undefined {
  if (typeof schema.title !== "string" || schema.description) return undefined;
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return letters(key).includes(letters(schema.title)) ? undefined : { paragraphs: [schema.title.trim()], tags: [] };
}

export function mergeNotes(all: (Notes | undefined)[]): Notes | undefined {
  const present = all.filter((notes) => notes !== undefined);
  if (present.length < 2) return present[0];
  return {
    paragraphs: [...new Set(present.flatMap((notes) => notes.paragraphs))],
    tags: [...new Set(present.flatMap((notes) => notes.tags))],
  };
}

export function withNotes(node: TypeNode, notes: Notes | undefined): TypeNode {
  return notes === node.notes ? node : { ...node, notes };
}

/** Only properties and declarations get comments, so an item's or branch's notes go to its parent with a label. */
export function labelNotes(label: string, notes: Notes | undefined): Notes | undefined {
  return notes && { paragraphs: [`${label}: ${[...notes.paragraphs, ...notes.tags].join(" ")}`], tags: [] };
}

export function notesOfBranches(branches: TypeNode[]): Notes | undefined {
  const notNull = branches.filter(({ kind }) => kind !== "null");
  if (notNull.length < 2) return notNull[0]?.notes;
  return mergeNotes(branches.map((branch) => branch.notes && labelNotes(branchLabel(branch), branch.notes)));
}

function branchLabel(node: TypeNode): string {
  if (node.kind === "literal") return JSON.stringify(node.value);
  if (node.kind === "reference") return node.target.label;
  if (node.kind === "union" || node.kind === "intersection" || node.kind === "unknown") return "Or";
  if (node.kind !== "object") return `As ${node.kind}`;
  const telling = node.properties.find((property) => property.node.kind === "literal");
  if (telling) return `With ${telling.key} ${branchLabel(telling.node)}`;
  return node.properties[0] ? `With ${node.properties[0].key}` : "As object";
}
