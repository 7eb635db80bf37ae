import { isJsonObject, listOr, objectOr, type Json, type JsonObject, type JsonSchema } from "../../../model/json.js";
import { BLOB_SCHEMA } from "../../../schema/marks.js";
import { convertSchema, includedSchemas, plainText, type Conversion } from "../../../schema/openapi-dialect.js";

/** The schema of a multipart body, whose file fields are Blobs. Only an object that has one is written out in place. */
export function convertMultipart(
  schema: Json | undefined,
  fileFields: readonly string[],
  conversion: Conversion,
): JsonSchema {
  const parts = includedSchemas(schema, conversion);
  const files: JsonObject = {};
  for (const [key, property] of parts.flatMap(({ properties }) => Object.entries(objectOr(properties)))) {
    const file = asFile(property, fileFields.includes(key), conversion, 0);
    if (file) files[key] = file;
  }
  if (Object.keys(files).length === 0) return convertSchema(schema, conversion);
  const merged = Object.assign({}, ...parts.toReversed()) as JsonObject;
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(objectOr(part.properties))));
  const required = parts.flatMap((part) => listOr(part.required));
  const { $ref: _ref, allOf: _allOf, ...own } = merged;
  const converted = convertSchema({ ...own, properties, required }, conversion);
  if (isJsonObject(converted) && isJsonObject(converted.properties)) Object.assign(converted.properties, files);
  return converted;
}

function asFile(
  schema: Json | undefined,
  isSaidToBeFile: boolean,
  conversion: Conversion,
  depth: number,
): JsonObject | undefined {
  const merged = Object.assign({}, ...includedSchemas(schema, conversion).toReversed()) as JsonObject;
  const note: JsonObject = typeof merged.description === "string" ? { description: plainText(merged.description) } : {};
  if (depth > 2) return undefined;
  if (merged.type === "array") {
    const items = asFile(merged.items, isSaidToBeFile, conversion, depth + 1);
    return items && { ...note, items, type: "array" };
  }
  const choices = [merged.anyOf ?? merged.oneOf ?? []]
    .flat()
    .flatMap((choice) => asFile(choice, false, conversion, depth + 1) ?? []);
  if (choices.length > 0) return { anyOf: choices, ...note };
  const isRaw = merged.contentMediaType !== undefined && merged.contentEncoding === undefined;
  const isUntyped = ["type", "properties", "enum", "anyOf", "oneOf"].every((keyword) => merged[keyword] === undefined);
  const isFile =
    merged.format === "binary" ||
    merged.type === "file" ||
    isRaw ||
    (isUntyped && (isSaidToBeFile || Object.keys(merged).length === 0));
  return isFile ? { ...note, ...BLOB_SCHEMA } : undefined;
}
