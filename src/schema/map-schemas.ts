import { isJsonObject, mapValues, type Json, type JsonObject, type JsonSchema } from "../model/json.js";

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
  const visit = (part: JsonObject, depth: number): JsonObject =>
    change(
      mapSubschemas(part, (child, keyword) => visit(child, SCHEMA_MAPS.has(keyword) ? depth + 1 : depth)),
      depth,
    );
  return isJsonObject(schema) ? visit(schema, 0) : schema;
}

/** Copies one schema object with `change` applied to each schema object directly inside it. */
export function mapSubschemas(schema: JsonObject, change: (child: JsonObject, keyword: string) => Json): JsonObject {
  const visit = (value: Json, keyword: string): Json => {
    if (Array.isArray(value)) return value.map((item) => visit(item, keyword));
    return isJsonObject(value) ? change(value, keyword) : value;
  };
  const copy = { ...schema };
  for (const keyword in schema) {
    const value = schema[keyword] ?? null;
    if (SUBSCHEMAS.has(keyword)) copy[keyword] = visit(value, keyword);
    else if (SCHEMA_MAPS.has(keyword) && isJsonObject(value))
      copy[keyword] = mapValues(value, (item) => visit(item, keyword));
  }
  return copy;
}

/** Lists the schema objects directly inside one schema object. */
export function subschemasOf(schema: JsonObject): JsonObject[] {
  const children: Json[] = [];
  for (const keyword in schema) {
    const value = schema[keyword] ?? null;
    if (SUBSCHEMAS.has(keyword)) children.push(value);
    else if (SCHEMA_MAPS.has(keyword) && isJsonObject(value)) children.push(Object.values(value));
  }
  return children.flat().filter(isJsonObject);
}
