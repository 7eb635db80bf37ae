import { isJsonObject, objectOr, type Json, type JsonObject, type JsonSchema } from "../../model/json.js";
import { IntendedDocument, withAnyOf } from "../intended/document.js";
import { keywordsOf } from "../keywords.js";
import { mapSubschemas } from "../map-schemas.js";
import { markOf } from "../marks.js";
import type { View } from "../openapi-dialect.js";

const NUMBER_KEYWORDS = `exclusiveMaximum exclusiveMinimum maxContains maxLength maxProperties maximum minContains
  minLength minProperties minimum multipleOf`.split(/\s+/);
const SCHEMA_KEYWORDS = ["contains", "else", "if", "not", "propertyNames", "then"];
/** The schemas under these keywords describe the same value as their parent. */
const SAME_VALUE = new Set(["allOf", "anyOf", "dependentSchemas", "else", "if", "not", "then"]);

/**
 * Rewrites a schema of any draft as its author meant it, in draft 2020-12. A keyword, reference or pattern that cannot
 * be used is left out alone, since Ajv would refuse the whole schema for it.
 */
export function checkedSchema(schema: JsonSchema, view: View, canMatch: (pattern: string) => boolean): JsonSchema {
  if (!isJsonObject(schema)) return schema;
  const document = new IntendedDocument(schema, view);
  const targets = new Map<JsonSchema, number>();
  const refTo = (target: JsonSchema): string => {
    if (!targets.has(target)) targets.set(target, targets.size);
    return `#/$defs/${targets.get(target)}`;
  };
  const isUsable = (part: JsonObject): boolean =>
    (typeof part.pattern !== "string" || canMatch(part.pattern)) &&
    Object.keys(objectOr(part.patternProperties)).every(canMatch) &&
    (part.$ref === undefined || document.target(part) !== undefined);

  const visit = (written: JsonObject, isWhole: boolean): JsonObject => {
    if (markOf(written)) return {};
    const part = withAnyOf(usableKeywords(document.read(written), canMatch));
    // Leaving a rule out of a condition would make it match more, and so refuse good values.
    for (const keyword of ["not", "if"])
      if (![...document.everyPart(part[keyword])].every(isUsable)) delete part[keyword];
    const target = part.$ref === undefined ? undefined : document.target(written);
    if (target === undefined) delete part.$ref;
    else part.$ref = refTo(target);
    const closure = isWhole ? document.closureOf(written) : undefined;
    if (closure) {
      part.properties = { ...Object.fromEntries(closure.keys.map((key) => [key, true])), ...objectOr(part.properties) };
      part.additionalProperties = isJsonObject(closure.others) ? { $ref: refTo(closure.others) } : closure.others;
    }
    return mapSubschemas(part, (child, keyword) =>
      closure && keyword === "additionalProperties" ? child : visit(child, !SAME_VALUE.has(keyword)),
    );
  };

  const root = visit(schema, true);
  const $defs: JsonObject = {};
  for (const [target, name] of targets) $defs[name] = isJsonObject(target) ? visit(target, false) : target;
  return { ...root, $defs };
}

/** Keeps the keywords that state a rule and have a valid value, and `default`. */
function usableKeywords(schema: JsonObject, canMatch: (pattern: string) => boolean): JsonObject {
  const { items, additionalItems, ...keywords } = keywordsOf(schema, () => {});
  const part = keywords as JsonObject;
  for (const keyword of NUMBER_KEYWORDS) if (typeof schema[keyword] === "number") part[keyword] = schema[keyword];
  for (const keyword of SCHEMA_KEYWORDS) if (schema[keyword] !== undefined) part[keyword] = asSchema(schema[keyword]);
  if (part.not === true && schema.not !== true) delete part.not;
  if (schema.uniqueItems === true) part.uniqueItems = true;
  if (typeof schema.pattern === "string" && canMatch(schema.pattern)) part.pattern = schema.pattern;
  if (Number(part.multipleOf) <= 0) delete part.multipleOf;
  if (keywords.enum?.length === 0) delete part.enum;
  // `additionalProperties` says the same, and its error names the key.
  if (part.maxProperties === 0 && part.additionalProperties === false) delete part.maxProperties;

  const rest = Array.isArray(items) ? additionalItems : items;
  if (rest !== undefined) part.items = rest;
  if (Array.isArray(items)) part.prefixItems ??= items;
  for (const keyword of ["allOf", "anyOf", "oneOf", "prefixItems"])
    if (Array.isArray(part[keyword])) part[keyword] = part[keyword].map(asSchema);
  if (keywords.properties) part.properties = schemaMap(Object.entries(keywords.properties));
  if (keywords.patternProperties) {
    const all = Object.entries(keywords.patternProperties);
    const usable = all.filter(([pattern]) => canMatch(pattern));
    part.patternProperties = schemaMap(usable);
    if (usable.length < all.length) part.additionalProperties = true;
  }
  const dependents = ["dependencies", "dependentRequired", "dependentSchemas"].flatMap((keyword) =>
    Object.entries(objectOr(schema[keyword])),
  );
  if (dependents.length > 0)
    part.dependentSchemas = schemaMap(
      dependents.map(([key, one]) => [key, Array.isArray(one) ? { required: one } : one]),
    );

  // A bound of this size was rounded when the schema was parsed, so a value that rounds to it may be within it.
  for (const [exclusive, inclusive] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const bound = part[exclusive];
    if (typeof bound !== "number" || Math.abs(bound) <= Number.MAX_SAFE_INTEGER) continue;
    part[inclusive] ??= bound;
    delete part[exclusive];
  }
  // Python servers give `default: null` to a type without null, and accept null there. It is no value to fill in.
  if (schema.default === null && typeof part.type === "string" && part.type !== "null") part.type = [part.type, "null"];
  else if (schema.default !== undefined) part.default = schema.default;
  return part;
}

function asSchema(value: Json): JsonSchema {
  return isJsonObject(value) || value === false ? value : true;
}

function schemaMap(entries: [string, Json][]): JsonObject {
  return Object.fromEntries(entries.map(([key, value]) => [key, asSchema(value)]));
}
