import { isJsonObject, mapValues, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import { bodyKind, OPERATION_METHODS } from "../../../model/http.js";
import { freeName, keysOf, pointerTo, setOwn, valueAt } from "./pointer.js";
import { partsOf, type Part } from "./structure.js";

const FLOWS = new Map([
  ["application", "clientCredentials"],
  ["accessCode", "authorizationCode"],
]);

/** Converts Swagger 2.0 to OpenAPI 3.0. The input's schemas are changed in place and reused in the result. */
export function convertSwagger(swagger: JsonObject, url: URL): JsonObject {
  const schemas = convertSchemas(swagger);
  const securitySchemes = mapValues(objectOr(swagger.securityDefinitions), convertScheme);
  const kept = Object.entries(swagger).filter(([key]) => /^(info|tags|security|externalDocs|x-.*)$/.test(key));
  return {
    openapi: "3.0.3",
    ...Object.fromEntries(kept),
    servers: [{ url: serverUrl(swagger, url) }],
    paths: mapValues(objectOr(swagger.paths), (item, path) =>
      path.startsWith("x-") ? item : convertPathItem(item, swagger),
    ),
    components: { schemas, securitySchemes },
  };
}

function serverUrl({ host, basePath, schemes }: JsonObject, documentUrl: URL): string {
  const path = typeof basePath === "string" ? basePath.replace(/^\/*/, "/") : "/";
  if (typeof host !== "string" || host === "") return path;
  const offered = textsIn(schemes).map((scheme) => scheme.toLowerCase());
  // With no `schemes`, Swagger means the scheme by which the document itself was fetched.
  if (offered.length === 0 && documentUrl.protocol === "http:") offered.push("http");
  const scheme = offered.includes("http") && !offered.includes("https") ? "http" : "https";
  return (host.includes("://") ? host : `${scheme}://${host}`).replace(/\/$/, "") + path.replace(/\/$/, "");
}

function convertScheme(scheme: Json): Json {
  if (!isJsonObject(scheme)) return scheme;
  if (scheme.type === "basic") return { ...scheme, type: "http", scheme: "basic" };
  if (scheme.type !== "oauth2") return scheme;
  const { flow, authorizationUrl, tokenUrl, scopes = {}, ...rest } = scheme;
  const urls = { ...(authorizationUrl ? { authorizationUrl } : {}), ...(tokenUrl ? { tokenUrl } : {}) };
  const name = typeof flow === "string" ? (FLOWS.get(flow) ?? flow) : "implicit";
  return { ...rest, flows: { [name]: { ...urls, scopes } } };
}

/** Converts every schema in place, and returns those that belong in `components.schemas`. */
function convertSchemas(swagger: JsonObject): JsonObject {
  const schemas = { ...objectOr(swagger.definitions) };
  const names = new Map<Json, string>();
  const parts: Part[] = [[swagger, "root"]];

  // Conversion restructures parameters and responses, so a schema referred to inside one becomes a component.
  const movedRef = (ref: string): string => {
    if (ref.startsWith("#/definitions/")) return ref.replace("#/definitions/", "#/components/schemas/");
    const keys = ref.startsWith("#") ? keysOf(ref) : undefined;
    const target = valueAt(swagger, keys);
    if (!isJsonObject(target)) return ref;
    const name = names.get(target) ?? freeName(schemas, keys?.findLast((key) => key !== "schema") ?? "Schema");
    names.set(target, name);
    setOwn(schemas, name, target);
    parts.push([target, "schema"]);
    return pointerTo(["components", "schemas", name]);
  };

  const done = new Set<JsonObject>();
  for (const [node, kind] of parts) {
    if (done.has(node)) continue;
    done.add(node);
    if (kind === "schema") {
      if (typeof node.$ref === "string") node.$ref = movedRef(node.$ref);
      if (node.type === "file") Object.assign(node, { type: "string", format: "binary" });
      if (node["x-nullable"] === true) node.nullable = true;
      if (typeof node.discriminator === "string") node.discriminator = { propertyName: node.discriminator };
      const mapping = objectOr(objectOr(node.discriminator).mapping);
      for (const [tag, ref] of Object.entries(mapping))
        if (typeof ref === "string") setOwn(mapping, tag, movedRef(ref));
    }
    for (const part of partsOf(node, kind)) parts.push(part);
  }
  return schemas;
}

/** Swagger writes these keywords on the parameter itself, and OpenAPI 3 writes them in its schema. */
const SCHEMA_KEYS = new Set(
  `type format items default maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems
  minItems uniqueItems enum multipleOf`.split(/\s+/),
);
const DELIMITED = new Map<Json | undefined, string>([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);

function textsIn(value: Json | undefined): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

function convertPathItem(written: Json, swagger: JsonObject): Json {
  const item = follow(written, swagger);
  if (!isJsonObject(item)) return item;
  const { parameters, ...rest } = item;
  return mapValues(rest, (value, key) =>
    OPERATION_METHODS.includes(key) && isJsonObject(value) ? convertOperation(value, parameters, swagger) : value,
  );
}

/** Resolves a local `$ref`. Shared parameters and responses are inlined, as their media types vary by operation. */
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
  // An array of files gets no style, because files cannot be joined with a delimiter.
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
  const properties = mapValues(byName, (field) => ({
    ...schemaOf(field),
    ...(field.description !== undefined && { description: field.description }),
  }));
  const required = fields.filter((field) => field.required === true).map(({ name }) => String(name));
  const lists = Object.entries(byName).filter(([, field]) => "style" in serialisation(field));
  const encoding = mapValues(Object.fromEntries(lists), (field) => serialisation(field));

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
