import { compareText, isJsonObject, mapSorted, type Json, type JsonObject } from "../../model/json.js";

/** How the text of a definition is made fit for the tree. */
export interface TextCleaner {
  /** For text that is only read. */
  clean(text: string): string;
  holdsSecret(text: string): boolean;
}

/** Keywords whose value maps names that the server chose to schemas or to lists of names. */
const NAME_MAPS = new Set([
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "dependentSchemas",
  "dependentRequired",
  "dependencies",
]);
const SAMPLES = new Set(["default", "example", "examples"]);
/** Keywords whose text decides what a legal call is, or what a reference finds. */
const EXACT = new Set(["enum", "const", "pattern", "$ref", "$dynamicRef", "$id", "$anchor", "$dynamicAnchor"]);

/** A copy of plain data with sorted keys and changed strings. */
export function canonicalData(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => canonicalData(item, change));
  return isJsonObject(value) ? mapSorted(value, (item) => canonicalData(item, change)) : value;
}

/** A copy of a schema that accepts the same values and has the same bytes on every machine and run. */
export function canonicalSchema(schema: JsonObject, text: TextCleaner): JsonObject {
  const nested = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(nested);
    return isJsonObject(value) ? canonicalSchema(value, text) : canonicalData(value, text.clean);
  };
  const namesOrNested = (value: Json): Json =>
    Array.isArray(value) && value.every((name) => typeof name === "string")
      ? value.toSorted(compareText)
      : nested(value);

  return mapSorted(schema, (value, keyword) => {
    if (EXACT.has(keyword)) return exact(value, text);
    if (SAMPLES.has(keyword)) return canonicalData(value, text.clean);
    if (NAME_MAPS.has(keyword) && isJsonObject(value)) return mapSorted(value, namesOrNested);
    return keyword === "required" ? namesOrNested(value) : nested(value);
  });
}

/** With a secret in it the keyword is dropped: a redacted value would make the one legal call illegal. */
function exact(value: Json, text: TextCleaner): Json | undefined {
  let holdsSecret = false;
  const copy = canonicalData(value, (item) => {
    holdsSecret ||= text.holdsSecret(item);
    return item;
  });
  return holdsSecret ? undefined : copy;
}
