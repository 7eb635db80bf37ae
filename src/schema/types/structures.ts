import { isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { restBeside, sortProperties, unite } from "./combine.js";
import type { Keywords } from "../keywords.js";
import { labelNotes, mergeNotes, notesOfBranches, titleNotes, withNotes } from "./notes.js";
import { NEVER, UNKNOWN, type Property, type TypeNode } from "./type-node.js";

type Read = (schema: Json) => TypeNode;
type DescribedKey = [key: string, description: Json | undefined];

export interface ObjectSetting {
  /** A result is only read from, so an index signature of `unknown` would merely hide typos. */
  isOutput: boolean;
  /** Other schemas describe the same object, and may list keys that this one does not. */
  isPartial: boolean;
}

export function objectNode(schema: JsonObject, keywords: Keywords, setting: ObjectSetting, read: Read): TypeNode {
  const required = new Set(keywords.required);
  const properties = new Map<string, Property>();
  const add = (key: string, node: TypeNode): void => {
    if (!properties.has(key)) properties.set(key, { key, node, required: required.has(key) });
  };
  for (const [key, value] of Object.entries(keywords.properties ?? {})) {
    const node = read(value);
    add(key, isJsonObject(value) ? withNotes(node, mergeNotes([titleNotes(key, value), node.notes])) : node);
  }
  const listsProperties = properties.size > 0;
  for (const key of required) add(key, UNKNOWN);
  for (const [key, description] of conditionalKeys(schema)) {
    add(key, typeof description === "string" ? withNotes(UNKNOWN, { paragraphs: [description], tags: [] }) : UNKNOWN);
  }

  const others = unlistedValues(keywords, setting, read);
  const rest = others.length > 0 ? unite(others) : undefined;
  const notes = labelNotes("Values", notesOfBranches(others));
  const sorted = sortProperties([...properties.values()]);
  if (schema.maxProperties === 0 && sorted.length === 0) return { kind: "object", properties: [], rest: NEVER };
  // Servers declare free-form payloads as `additionalProperties: false` with no properties, so those stay open.
  if (!rest && !listsProperties) return { kind: "object", properties: sorted, rest: UNKNOWN, openByDefault: true };
  const isNeedless = setting.isOutput && listsProperties && rest?.kind === "unknown";
  return { kind: "object", properties: sorted, rest: isNeedless ? undefined : restBeside(sorted, rest), notes };
}

function unlistedValues(keywords: Keywords, { isPartial }: ObjectSetting, read: Read): TypeNode[] {
  const { patternProperties = {}, additionalProperties, unevaluatedProperties } = keywords;
  const schemas = [...Object.values(patternProperties), additionalProperties ?? unevaluatedProperties ?? false];
  const open = schemas.filter((schema) => schema !== false);
  // An index signature applies to every key, but only `additionalProperties` applies to keys that other schemas list.
  if (open.length > 0 && isPartial && additionalProperties === undefined) return [UNKNOWN];
  return open.map(read).filter(({ kind }) => kind !== "never");
}

/** Lists the keys that `if` and dependencies mention. A type cannot express the conditions, but must allow the keys. */
function conditionalKeys(schema: JsonObject): DescribedKey[] {
  const dependents = [schema.dependentSchemas, schema.dependentRequired, schema.dependencies].filter(isJsonObject);
  if (schema.if === undefined && dependents.length === 0) return [];
  return [schema.then, schema.else, schema.if, ...dependents.flatMap((map) => Object.values(map))].flatMap(keysIn);
}

function keysIn(value: Json | undefined): DescribedKey[] {
  if (typeof value === "string") return [[value, undefined]];
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (!isJsonObject(value)) return [];
  const listed = Object.entries(objectOr(value.properties));
  return [
    ...listed.map(([key, item]): DescribedKey => [key, isJsonObject(item) ? item.description : undefined]),
    ...[value.required, value.allOf, value.anyOf, value.oneOf].flatMap(keysIn),
    ...conditionalKeys(value),
  ];
}

/** An array is a tuple only if the schema lists items by position, and never from `minItems` or `maxItems` alone. */
export function arrayNode(keywords: Keywords, read: Read): TypeNode {
  const { items, prefixItems, additionalItems, minItems = 0, maxItems = Infinity } = keywords;
  const positions = prefixItems ?? listOr(items);
  const rest = read((Array.isArray(items) ? additionalItems : items) ?? true);
  const restNotes = labelNotes("Items", rest.notes);
  if (positions.length === 0) return { kind: "array", items: withNotes(rest, undefined), notes: restNotes };
  const nodes = positions.slice(0, maxItems).map(read);
  return {
    kind: "tuple",
    items: nodes.map((node) => withNotes(node, undefined)),
    required: Math.min(minItems, nodes.length),
    rest: rest.kind === "never" || maxItems <= nodes.length ? undefined : withNotes(rest, undefined),
    notes: mergeNotes([...nodes.map((node, index) => labelNotes(`[${index}]`, node.notes)), restNotes]),
  };
}

/** Builds the literal type of a JSON value. */
export function valueNode(value: Json): TypeNode {
  if (value === null) return { kind: "null" };
  if (Array.isArray(value)) return { kind: "tuple", items: value.map(valueNode), required: value.length };
  if (typeof value === "number" && !Number.isFinite(value)) return { kind: "number" };
  if (typeof value !== "object") return { kind: "literal", value };
  const properties = Object.entries(value).map(([key, item]) => ({ key, node: valueNode(item), required: true }));
  return { kind: "object", properties: sortProperties(properties), rest: properties.length > 0 ? undefined : NEVER };
}
