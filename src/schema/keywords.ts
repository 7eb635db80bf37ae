import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../model/json.js";

const JSON_TYPES = ["string", "number", "boolean", "object", "array", "null"] as const;

export type JsonType = (typeof JSON_TYPES)[number];

/** The keywords that determine a type. `keywordsOf` has checked that each has a valid value. */
export interface Keywords {
  $ref?: string;
  type?: string | string[];
  const?: Json;
  enum?: Json[];
  allOf?: Json[];
  anyOf?: Json[];
  oneOf?: Json[];
  properties?: JsonObject;
  patternProperties?: JsonObject;
  additionalProperties?: JsonSchema;
  unevaluatedProperties?: JsonSchema;
  required?: string[];
  items?: JsonSchema | Json[];
  prefixItems?: Json[];
  additionalItems?: JsonSchema;
  minItems?: number;
  maxItems?: number;
}

type Test = (value: Json) => boolean;

const isText: Test = (value) => typeof value === "string";
const isSchema: Test = (value) => typeof value === "boolean" || isJsonObject(value);
const isCount: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const isBranches: Test = (value) => Array.isArray(value) && value.length > 0;
const isTypeName: Test = (value) => value === "integer" || JSON_TYPES.includes(value as JsonType);

const TESTS = new Map<string, Test>(
  Object.entries({
    $ref: isText,
    type: (value) => (Array.isArray(value) ? value.length > 0 && value.every(isTypeName) : isTypeName(value)),
    const: () => true,
    enum: Array.isArray,
    allOf: isBranches,
    anyOf: isBranches,
    oneOf: isBranches,
    properties: isJsonObject,
    patternProperties: isJsonObject,
    additionalProperties: isSchema,
    unevaluatedProperties: isSchema,
    required: (value) => Array.isArray(value) && value.every(isText),
    items: (value) => isSchema(value) || Array.isArray(value),
    prefixItems: Array.isArray,
    additionalItems: isSchema,
    minItems: isCount,
    maxItems: isCount,
  } satisfies Record<keyof Keywords, Test>),
);

export function keywordsOf(schema: JsonObject, report: (problem: string) => void): Keywords {
  const keywords: JsonObject = {};
  for (const keyword in schema) {
    const [test, value] = [TESTS.get(keyword), schema[keyword]];
    if (!test || value === undefined) continue;
    if (test(value)) keywords[keyword] = value;
    // Go and PHP servers write an empty collection as null or as [].
    else if (value !== null && !(Array.isArray(value) && value.length === 0)) {
      report(`has a "${keyword}" that JSON Schema does not allow, which is ignored`);
    }
  }
  return keywords;
}

export function typeOfValue(value: Json): JsonType {
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as JsonType);
}

export function declaredTypes({ type }: Keywords): JsonType[] | undefined {
  if (type === undefined) return undefined;
  const names = typeof type === "string" ? [type] : type;
  return [...new Set(names.map((name) => (name === "integer" ? "number" : (name as JsonType))))];
}

/** An author who lists properties means an object, though the spec would let any other value pass. */
export function impliedTypes(keywords: Keywords): JsonType[] | undefined {
  const { properties, patternProperties, additionalProperties, required, items, prefixItems } = keywords;
  const types: JsonType[] = [];
  if (properties || patternProperties || additionalProperties !== undefined || required?.length) types.push("object");
  if (items !== undefined || prefixItems) types.push("array");
  return types.length > 0 ? types : undefined;
}
