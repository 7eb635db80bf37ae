import {
  compareText,
  isJsonObject,
  mapSorted,
  mapTexts,
  sortKeys,
  type Json,
  type JsonObject,
} from "../../model/json.js";

/** Removes secrets and machine-specific paths from a server's text before it is written to the tree. */
export interface TextCleaner {
  /** Use this only on descriptive text, since changing an enum value or a pattern would change what is valid. */
  clean(text: string): string;
  holdsSecret(text: string): boolean;
}

/** The keys under these keywords are names that the server chose, so they must not be read as keywords. */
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
/** These keywords decide what is valid or what a reference finds, so their text must not be changed. */
const EXACT = new Set(["enum", "const", "pattern", "$ref", "$dynamicRef", "$id", "$anchor", "$dynamicAnchor"]);

export function canonicalData(value: Json, change: (text: string) => string): Json {
  return sortKeys(mapTexts(value, change));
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

/** Drops a keyword that holds a secret, because a redacted value would reject the only valid input. */
function exact(value: Json, text: TextCleaner): Json | undefined {
  let holdsSecret = false;
  const copy = canonicalData(value, (item) => {
    holdsSecret ||= text.holdsSecret(item);
    return item;
  });
  return holdsSecret ? undefined : copy;
}
