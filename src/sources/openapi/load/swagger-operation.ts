import { bodyKind, OPERATION_METHODS } from "../../../model/http.js";
import { isJsonObject, mapValues, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import { keysOf, valueAt } from "./pointer.js";

/** What Swagger writes on a parameter, and OpenAPI 3 in its schema. */
const SCHEMA_KEYS = new Set(
  `type format items default maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems
  minItems uniqueItems enum multipleOf`.split(/\s+/),
);
const DELIMITED = new Map<Json | undefined, string>([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);

export function textsIn(value: Json | undefined): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function convertPathItem(written: Json, swagger: JsonObject): Json {
  const item = follow(written, swagger);
  if (!isJsonObject(item)) return item;
  const { parameters, ...rest } = item;
  return mapValues(rest, (value, key) =>
    OPERATION_METHODS.includes(key) && isJsonObject(value) ? convertOperation(value, parameters, swagger) : value,
  );
}

/** A shared parameter or response takes its media types from each operation, so it cannot stay shared. */
function follow(start: Json, swagger: JsonObject): Json {
  const seen = new Set<Json>();
  let value = start;
  while (isJsonObject(value) && typeof value.$ref === "string" && value.$ref.startsWith("#") && !seen.has(value)) {
    seen.add(value);
    value = valueAt(swagger, keysOf(value.$ref)) ?? value;
  }
  return value;
}

function convertOperation(operation: JsonObject, inherited: Json | undefined, swagger: JsonObject): JsonObject {
  const { parameters: own, responses, consumes, produces, schemes: _schemes, ...rest } = operation;
  const byPlace = new Map<Json, JsonObject>();
  for (const written of [inherited ?? [], own ?? []].flat()) {
    const parameter = objectOr(follow(written, swagger));
    const { name, in: place } = parameter;
    byPlace.set(place === "body" ? place : name === undefined ? parameter : JSON.stringify([place, name]), parameter);
  }
  const all = [...byPlace.values()];
  const fields = all.filter((parameter) => parameter.in === "formData");
  const parameters = all.filter((parameter) => parameter.in !== "formData" && parameter.in !== "body");
  const body = byPlace.get("body");
  const consumed = textsIn(consumes ?? swagger.consumes);
  const requestBody = body ? convertBody(body, consumed) : fields.length > 0 && convertForm(fields, consumed);
  const produced = textsIn(produces ?? swagger.produces);
  return {
    ...rest,
    ...(parameters.length > 0 && { parameters: parameters.map(convertParameter) }),
    ...(requestBody && { requestBody }),
    responses: mapValues(objectOr(responses), (response, status) =>
      convertResponse(follow(response, swagger), status, produced),
    ),
  };
}

function convertParameter(parameter: JsonObject): JsonObject {
  if (parameter.$ref !== undefined) return parameter;
  const rest = Object.entries(parameter).filter(([key]) => !SCHEMA_KEYS.has(key) && key !== "collectionFormat");
  return { ...Object.fromEntries(rest), ...serialisation(parameter), schema: schemaOf(parameter) };
}

function schemaOf(parameter: JsonObject): JsonObject {
  const keywords = Object.entries(parameter).filter(([key]) => SCHEMA_KEYS.has(key));
  return {
    ...objectOr(parameter.schema),
    ...Object.fromEntries(keywords),
    ...(parameter.type === "file" && { type: "string", format: "binary" }),
    ...(parameter["x-nullable"] === true && { nullable: true }),
  };
}

function serialisation({ type, collectionFormat, in: place, items }: JsonObject): JsonObject {
  // Files cannot be joined with commas.
  if (type !== "array" || objectOr(items).format === "binary") return {};
  const isForm = place === "query" || place === "formData";
  const style = DELIMITED.get(collectionFormat) ?? (isForm ? "form" : "simple");
  return { style, explode: isForm && collectionFormat === "multi" };
}

function contentOf(mediaTypes: string[], media: JsonObject): JsonObject {
  return Object.fromEntries((mediaTypes.length > 0 ? mediaTypes : ["application/json"]).map((type) => [type, media]));
}

function convertBody({ description, required, schema = {} }: JsonObject, consumed: string[]): JsonObject {
  return {
    ...(description !== undefined && { description }),
    ...(required === true && { required }),
    content: contentOf(consumed, { schema }),
  };
}

function convertForm(fields: JsonObject[], consumed: string[]): JsonObject {
  const byName = Object.fromEntries(fields.map((field) => [String(field.name), field]));
  const properties = mapValues(byName, (field) => {
    const { description } = objectOr(field);
    return { ...schemaOf(objectOr(field)), ...(description !== undefined && { description }) };
  });
  const required = fields.filter((field) => field.required === true).map(({ name }) => String(name));
  const lists = Object.entries(byName).filter(([, field]) => "style" in serialisation(field));
  const encoding = mapValues(Object.fromEntries(lists), (field) => serialisation(objectOr(field)));

  const hasFile = fields.some(({ type, items }) => type === "file" || objectOr(items).format === "binary");
  const fitting = consumed.filter((type) => bodyKind(type) === "multipart" || (!hasFile && bodyKind(type) === "form"));
  const fallback = hasFile ? "multipart/form-data" : "application/x-www-form-urlencoded";
  const schema = { type: "object", properties, ...(required.length > 0 && { required }) };
  return {
    ...(required.length > 0 && { required: true }),
    content: contentOf(fitting.length > 0 ? fitting : [fallback], { schema, ...(lists.length > 0 && { encoding }) }),
  };
}

function convertResponse(response: Json, status: string, produced: string[]): Json {
  if (!isJsonObject(response) || response.$ref !== undefined) return response;
  const { schema, headers, examples: _examples, ...rest } = response;
  if (isJsonObject(headers)) rest.headers = mapValues(headers, (header) => convertParameter(objectOr(header)));
  if (schema !== undefined) {
    const isUntypedFile = produced.length === 0 && objectOr(schema).format === "binary";
    return { ...rest, content: contentOf(isUntypedFile ? ["application/octet-stream"] : produced, { schema }) };
  }
  // A download is often declared by its media type alone.
  const isDownload = status === "200" && produced.length > 0 && produced.every((type) => bodyKind(type) !== "json");
  return isDownload ? { ...rest, content: contentOf(produced, {}) } : rest;
}
