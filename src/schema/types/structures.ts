import { isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { restBeside, sortProperties, unite } from "./combine.js";
import type { Keywords } from "../keywords.js";
import { labelNotes, mergeNotes, notesOfBranches, titleNotes, withNotes } from "./notes.js";
import { NEVER, UNKNOWN, type Property, type Shape } from "./type-node.js";

type Read = (schema: Json) => Shape;

export interface ObjectSetting {
  /** A result is only read from, so an index signature of `unknown` would merely hide typos. */
  isOutput: boolean;
  /** Other schemas describe the same object, and may list keys that this one does not. */
  isPartial: boolean;
}

export function objectShape(schema: JsonObject, keywords: Keywords, setting: ObjectSetting, read: Read): Shape {
  const required = new Set(keywords.required);
  const properties = new Map<string, Property>();
  const add = (key: string, shape: Shape): void => {
    if (!properties.has(key)) properties.set(key, { key, shape, required: required.has(key) });
  };
  for (const [key, value] of Object.entries(keywords.properties ?? {})) {
    const shape = read(value);
    add(key, isJsonObject(value) ? withNotes(shape, mergeNotes([titleNotes(key, value), shape.notes])) : shape);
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
  // Servers declare free-form payloads with no properties and `additionalProperties: false`, so that does not close.
  if (!rest && !listsProperties) return { kind: "object", properties: sorted, rest: UNKNOWN, openByDefault: true };
  const isNeedless = setting.isOutput && listsProperties && rest?.kind === "unknown";
  return { kind: "object", properties: sorted, rest: isNeedless ? undefined : restBeside(sorted, rest), notes };
}

function unlistedValues(keywords: Keywords, { isPartial }: ObjectSetting, read: Read): Shape[] {
  const { patternProperties = {}, additionalProperties, unevaluatedProperties } = keywords;
  const schemas = [...Object.values(patternProperties), additionalProperties ?? unevaluatedProperties ?? false];
  const open = schemas.filter((schema) => schema !== false);
  // An index signature binds every key, but only `additionalProperties` binds those that other schemas list.
  if (open.length > 0 && isPartial && additionalProperties === undefined) return [UNKNOWN];
  return open.map(read).filter(({ kind }) => kind !== "never");
}

/** A type cannot follow `if` or a dependency, but it must admit the keys that they bring in. Each has its description. */
function conditionalKeys(schema: JsonObject): [string, Json | undefined][] {
  const dependents = [schema.dependentSchemas, schema.dependentRequired, schema.dependencies].filter(isJsonObject);
  if (schema.if === undefined && dependents.length === 0) return [];
  return [schema.then, schema.else, schema.if, ...dependents.flatMap((map) => Object.values(map))].flatMap(keysIn);
}

function keysIn(value: Json | undefined): [string, Json | undefined][] {
  if (typeof value === "string") return [[value, undefined]];
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (!isJsonObject(value)) return [];
  const listed = Object.entries(objectOr(value.properties));
  return [
    ...listed.map(([key, item]): [string, Json | undefined] => [
      key,
      isJsonObject(item) ? item.description : undefined,
    ]),
    ...[value.required, value.allOf, value.anyOf, value.oneOf].flatMap(keysIn),
    ...conditionalKeys(value),
  ];
}

/** Bounds make a tuple only where the schema gives its items by position. */
export function arrayShape(keywords: Keywords, read: Read): Shape {
  const { items, prefixItems, additionalItems, minItems = 0, maxItems = Infinity } = keywords;
  const positions = prefixItems ?? listOr(items);
  const rest = read((Array.isArray(items) ? additionalItems : items) ?? true);
  const restNotes = labelNotes("Items", rest.notes);
  if (positions.length === 0) return { kind: "array", items: withNotes(rest, undefined), notes: restNotes };
  const shapes = positions.slice(0, maxItems).map(read);
  return {
    kind: "tuple",
    items: shapes.map((shape) => withNotes(shape, undefined)),
    required: Math.min(minItems, shapes.length),
    rest: rest.kind === "never" || maxItems <= shapes.length ? undefined : withNotes(rest, undefined),
    notes: mergeNotes([...shapes.map((shape, index) => labelNotes(`[${index}]`, shape.notes)), restNotes]),
  };
}

/** The shape of exactly this value. */
export function valueShape(value: Json): Shape {
  if (value === null) return { kind: "null" };
  if (Array.isArray(value)) return { kind: "tuple", items: value.map(valueShape), required: value.length };
  if (typeof value === "number" && !Number.isFinite(value)) return { kind: "number" };
  if (typeof value !== "object") return { kind: "literal", value };
  const properties = Object.entries(value).map(([key, item]) => ({ key, shape: valueShape(item), required: true }));
  return { kind: "object", properties: sortProperties(properties), rest: properties.length > 0 ? undefined : NEVER };
}
