import { isJsonObject, objectOr, type Json, type JsonObject, type JsonSchema } from "../model/json.js";
import { shorten, summarise } from "../model/text.js";
import { allOf, Expander } from "./compare/variants.js";
import { listedSchema } from "./intended/listed.js";
import { mapSchemas } from "./map-schemas.js";
import { markOf } from "./marks.js";

const COMBINATORS = ["$ref", "allOf", "anyOf", "oneOf"];
const FILE: JsonObject = {
  type: "object",
  properties: { base64: { type: "string" }, name: { type: "string" }, type: { type: "string" } },
  required: ["base64"],
};
const COMPACT_DESCRIPTION = 60;
const DESCRIBED_DEPTH = 3;

/**
 * Rewrites an input schema so that every host accepts it, with a plain object at the root and files as JSON.
 * The result may allow more values than the original.
 */
export function plainInput(schema: JsonObject): JsonObject & { properties?: JsonObject } {
  const withFiles = mapSchemas(listedSchema(schema, "request"), (part) =>
    markOf(part) ? { ...FILE, ...(part.description && { description: part.description }) } : part,
  ) as JsonObject;
  const { properties, required, ...rest } = COMBINATORS.some((keyword) => keyword in schema)
    ? flattened(withFiles)
    : withFiles;
  const objects = isJsonObject(properties) && Object.entries(properties).map(([key, part]) => [key, objectOr(part)]);
  return {
    ...rest,
    type: "object",
    ...(objects && { properties: Object.fromEntries(objects) }),
    ...(Array.isArray(required) && { required }),
  };
}

/** Merges the alternatives of a root schema into one object, which requires only the keys that all of them require. */
function flattened(schema: JsonObject): JsonObject {
  const expander = new Expander();
  expander.enter(schema);
  const variants = expander.expand([schema]).variants.filter(({ type }) => type === "object");
  const choices = new Map<string, Map<string, Json>>();
  for (const own of variants.flatMap((variant) => allOf(variant, "properties")).filter(isJsonObject))
    for (const [key, part] of Object.entries(own))
      choices.set(key, (choices.get(key) ?? new Map()).set(JSON.stringify(part), part));
  const [first = [], ...others] = variants.map((variant) => allOf(variant, "required").flat());
  const anyOf = (parts: Json[]): Json => (parts.length > 1 ? { anyOf: parts } : (parts[0] ?? {}));
  const kept = Object.entries(schema).filter(([keyword]) => !COMBINATORS.includes(keyword));
  return {
    ...Object.fromEntries(kept),
    properties: Object.fromEntries([...choices].map(([key, parts]) => [key, anyOf([...parts.values()])])),
    required: [...new Set(first)].filter((key) => others.every((list) => list.includes(key))),
  };
}

/** Saves tokens by dropping examples, titles and deep descriptions and shortening the others. All rules are kept. */
export function compactSchema(schema: JsonObject): JsonObject {
  const isNote = (keyword: string): boolean =>
    /^(examples?|title|description|\$schema|\$comment|externalDocs|x-(?!mcp-header).*)$/.test(keyword);
  return mapSchemas(schema, (part, depth) => {
    const kept = Object.fromEntries(Object.entries(part).filter(([keyword]) => !isNote(keyword)));
    if (typeof part.description !== "string" || depth > DESCRIBED_DEPTH) return kept;
    return { ...kept, description: shorten(summarise(part.description), COMPACT_DESCRIPTION) };
  }) as JsonObject;
}

/** Finds an input key that the schema does not list. As in the generated types, listed properties close an object. */
export function unlistedKey(schema: JsonSchema, input: JsonObject): string | undefined {
  const expander = new Expander();
  expander.enter(schema);
  const parts = expander.expand([schema]).variants.flatMap((variant) => variant.parts);
  const listed = new Set(
    parts.flatMap(({ properties, required }) => [...Object.keys(properties ?? {}), ...[required].flat()]),
  );
  const isOpen =
    !parts.some(({ properties }) => Object.keys(properties ?? {}).length > 0) ||
    parts.some((part) => part.additionalProperties || part.patternProperties);
  return isOpen ? undefined : Object.keys(input).find((key) => !listed.has(key));
}
