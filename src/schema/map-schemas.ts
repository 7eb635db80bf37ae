import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../model/json.js";

export const SCHEMA_MAPS = new Set(["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"]);
const SUBSCHEMAS = new Set(
  `additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems propertyNames then
  unevaluatedItems unevaluatedProperties`.split(/\s+/),
);

/**
 * Copies a schema with `change` applied to each schema object, innermost first. Data such as defaults is untouched.
 * `depth` counts the property and definition names on the way to the object.
 */
export function mapSchemas(schema: JsonSchema, change: (schema: JsonObject, depth: number) => JsonObject): JsonSchema {
  const visit = (value: Json, depth: number): Json => {
    if (Array.isArray(value)) return value.map((item) => visit(item, depth));
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value).map(([keyword, child]): [string, Json] => {
      if (!SCHEMA_MAPS.has(keyword) || !isJsonObject(child))
        return [keyword, SUBSCHEMAS.has(keyword) ? visit(child, depth) : child];
      return [keyword, Object.fromEntries(Object.entries(child).map(([key, item]) => [key, visit(item, depth + 1)]))];
    });
    return change(Object.fromEntries(entries), depth);
  };
  return visit(schema, 0) as JsonSchema;
}
