import { isJsonObject, sortKeys, type JsonObject } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import type { Observed, ObservedType } from "../../model/shapes.js";

const FIELD_NAME = /^(?:@[a-z]+\.)?[_$@#]{0,2}\p{L}[\p{L}\p{M}\p{N}_:-]{0,47}$/u;
/** Ids and tokens tend to end in a number, mix digits with letters, or run long without a word break. */
const ID_LIKE =
  /\d{4}|[_:-]\d+$|\d\D*\d\D+\d|\d\p{L}+\d|^[\da-f]{12,}$|\p{L}\d+\p{L}{2,}\d|^[A-Z]+\d{2,}[A-Z]*$|[a-z]{28}|(?:[A-Z][a-z]){5}/u;
/** Common field names that ID_LIKE would mistake for ids. */
const WELL_KNOWN =
  /^(?:[a-z]+[_-])*(?:sha-?(?:1|256|512)|x509|iso[_-]?\d+(?:_\d)?|p\d\d|i18n|line[_-]?\d|address[_-]?\d)$/i;
/** Field names such as `image_48` or `Created At`, which are accepted only when the values differ in type. */
const ODD_FIELD_NAME = /^(?:[a-z]+(?:_[a-z]+)*_\d{1,3}|[A-Z][a-z]+ (?:At|By|On|Date|Time|Name|Type|I[Dd]|U[Rr][Ll]))$/;
const MANY_ALIKE = 24;

/** `SELECT *` and `SELECT t.*` choose columns without naming them. */
const ALL_COLUMNS = /\bselect\s+(?:distinct\s+|top\s+\d+\s+)?\*|[\w"`\]]\.\*\s*(?:,|from\b)/i;

/** Infers the shape of one result, in time linear in its size. `input` holds the arguments of the call that gave it. */
export function observe(value: unknown, input: JsonObject = {}): Observed {
  const shape = shapeOf(value, LIMITS.learnedDepth);
  const text = textsIn(input, LIMITS.learnedDepth).join("\n").toLowerCase();
  const words = new Set(text.match(/[\p{L}\p{M}\p{N}_]+/gu));
  const choosesAll = words.has("select") && words.has("from") && ALL_COLUMNS.test(text);
  markChosenRows(shape, (key) => choosesAll || words.has(key.toLowerCase()));
  return limitSize(shape);
}

function textsIn(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth === 0 || ArrayBuffer.isView(value)) return [];
  return Object.values(value).flatMap((item) => textsIn(item, depth - 1));
}

/** When the arguments chose every key of a list's rows, as a query does, the next call may choose others. */
function markChosenRows(shape: Observed, isChosen: (key: string) => boolean): void {
  const keys = Object.keys(shape.items?.fields ?? {});
  if (shape.items && keys.length > 0 && keys.every(isChosen)) shape.items.values = {};
  for (const part of partsOf(shape)) markChosenRows(part, isChosen);
}

/** Returns a shape that covers both shapes, whichever order they are given in. */
export function mergeShapes(a: Observed, b: Observed): Observed {
  return limitSize(absorb(structuredClone(a), structuredClone(b)));
}

function shapeOf(value: unknown, depth: number): Observed {
  if (value instanceof Blob) return { types: ["blob"] };
  if (value === null) return { types: ["null"] };
  if (typeof value !== "object") return { types: [typeof value as ObservedType] };
  if (depth === 0) return { types: ["unknown"] };
  const together = (items: unknown[]): Observed =>
    items.reduce<Observed>((shape, item) => absorb(shape, shapeOf(item, depth - 1)), {});
  if (Array.isArray(value)) return { items: together(value) };
  const entries = Object.entries(value);
  if (entries.length > LIMITS.learnedFields || isKeyedByData(entries))
    return { values: together(Object.values(value)) };
  return { fields: Object.fromEntries(entries.map(([key, item]) => [key, shapeOf(item, depth - 1)])) };
}

/** Merges `other` into `into`. It mutates `into` and may reuse parts of `other` without copying them. */
function absorb(into: Observed, other: Observed): Observed {
  if (into.types?.includes("unknown") || other.types?.includes("unknown")) return { types: ["unknown"] };
  for (const type of other.types ?? []) addType(into, type);
  if (other.items) into.items = absorb(into.items ?? {}, other.items);
  if (other.values) into.values = absorb(into.values ?? {}, other.values);
  if (other.fields) into.fields = into.fields ? absorbFields(into.fields, other.fields) : other.fields;
  const isMap = Object.keys(into.values ?? {}).length > 0;
  if (into.fields && (isMap || Object.keys(into.fields).length > LIMITS.learnedFields)) {
    into.values = Object.values(into.fields).reduce(absorb, into.values ?? {});
    into.values.types = into.values.types?.filter((type) => type !== "undefined");
    if (!into.values.types?.length) delete into.values.types;
    delete into.fields;
  }
  return into;
}

function absorbFields(into: Record<string, Observed>, other: Record<string, Observed>): Record<string, Observed> {
  for (const [key, shape] of Object.entries(into)) if (!Object.hasOwn(other, key)) addType(shape, "undefined");
  for (const [key, shape] of Object.entries(other))
    into[key] = absorb(Object.hasOwn(into, key) ? (into[key] as Observed) : { types: ["undefined"] }, shape);
  return into;
}

function addType(shape: Observed, type: ObservedType): void {
  if (!shape.types?.includes(type) && !shape.types?.includes("unknown"))
    shape.types = [...(shape.types ?? []), type].sort();
}

/** Sorts the keys, and drops the deepest levels until the shape has at most LIMITS.learnedNodes nodes. */
function limitSize(shape: Observed): Observed {
  let depth = 0;
  let level = [shape];
  for (let size = 0; level.length > 0; depth++) {
    size += level.length;
    if (size > LIMITS.learnedNodes) return sortKeys(cut(shape, depth - 1) as JsonObject);
    level = level.flatMap(partsOf);
  }
  return sortKeys(shape as JsonObject);
}

function partsOf({ items, values, fields }: Observed): Observed[] {
  return [items ?? [], values ?? [], Object.values(fields ?? {})].flat();
}

function cut(shape: Observed, depth: number): Observed {
  const { items, values, fields } = shape;
  if (depth === 0) return partsOf(shape).length > 0 ? { types: ["unknown"] } : shape;
  return {
    ...shape,
    ...(items && { items: cut(items, depth - 1) }),
    ...(values && { values: cut(values, depth - 1) }),
    ...(fields && {
      fields: Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, cut(field, depth - 1)])),
    }),
  };
}

/** Whether an object's keys are data (ids, dates, paths, names) that must not be stored. Doubt counts as yes. */
function isKeyedByData(entries: readonly [string, unknown][]): boolean {
  // Values of mixed types suggest fixed fields and not a map, so the keys are judged less strictly.
  const isMixed =
    entries.length > 2 && new Set(entries.flatMap(([, value]) => (value === null ? [] : typeof value))).size > 1;
  if (isMixed) return entries.some(([key]) => !isFieldName(key) && !ODD_FIELD_NAME.test(key));
  return (
    entries.some(([key, value]) => !isFieldName(key) || repeatsKey(key, value)) ||
    areAllAlike(entries.map(([, value]) => value))
  );
}

function isFieldName(key: string): boolean {
  return FIELD_NAME.test(key) && key !== "__proto__" && (!ID_LIKE.test(key) || WELL_KNOWN.test(key));
}

/** Whether the key is repeated inside its value, as in `{ ada: { login: "ada" } }`, which suggests a map. */
function repeatsKey(key: string, value: unknown): boolean {
  return (
    isJsonObject(value) &&
    Object.entries(value).some(([inner, item]) => item === key && !/type|kind|object|role/i.test(inner))
  );
}

/** Two objects with the same keys, or many values of one type, suggest a map and not fixed fields. */
function areAllAlike(values: readonly unknown[]): boolean {
  const [first] = values;
  const outline = (value: unknown): string =>
    isJsonObject(value) ? `{${Object.keys(value).sort().join()}` : Array.isArray(value) ? "[" : typeof value;
  const least = isJsonObject(first) && Object.keys(first).length > 0 ? 2 : MANY_ALIKE;
  const common = outline(first);
  return values.length >= least && values.every((value) => outline(value) === common);
}
