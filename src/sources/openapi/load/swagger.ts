import { isJsonObject, mapValues, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import { freeName, keysOf, pointerTo, setOwn, valueAt } from "./pointer.js";
import { partsOf, type Part } from "./structure.js";
import { convertPathItem, textsIn } from "./swagger-operation.js";

const FLOWS = new Map([
  ["application", "clientCredentials"],
  ["accessCode", "authorizationCode"],
]);

/** Swagger 2.0 as OpenAPI 3.0. The schemas of `swagger` are changed in place and become the result's. */
export function convertSwagger(swagger: JsonObject): JsonObject {
  const schemas = convertSchemas(swagger);
  const securitySchemes = mapValues(objectOr(swagger.securityDefinitions), convertScheme);
  const kept = Object.entries(swagger).filter(([key]) => /^(info|tags|security|externalDocs|x-.*)$/.test(key));
  return {
    openapi: "3.0.3",
    ...Object.fromEntries(kept),
    servers: [{ url: serverUrl(swagger) }],
    paths: mapValues(objectOr(swagger.paths), (item, path) =>
      path.startsWith("x-") ? item : convertPathItem(item, swagger),
    ),
    components: { schemas, securitySchemes },
  };
}

function serverUrl({ host, basePath, schemes }: JsonObject): string {
  const path = typeof basePath === "string" ? basePath.replace(/^\/*/, "/") : "/";
  if (typeof host !== "string" || host === "") return path;
  const offered = textsIn(schemes).map((scheme) => scheme.toLowerCase());
  const scheme = offered.includes("http") && !offered.includes("https") ? "http" : "https";
  return (host.includes("://") ? host : `${scheme}://${host}`).replace(/\/$/, "") + path.replace(/\/$/, "");
}

/** With no `schemes`, Swagger means the scheme by which the document itself was fetched. */
export function withDefaultScheme(swagger: JsonObject, url: URL): JsonObject {
  return url.protocol === "http:" && textsIn(swagger.schemes).length === 0
    ? { ...swagger, schemes: ["http"] }
    : swagger;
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

/** Converts every schema where it stands, and returns the named ones. */
function convertSchemas(swagger: JsonObject): JsonObject {
  const schemas = { ...objectOr(swagger.definitions) };
  const names = new Map<Json, string>();
  const parts: Part[] = [[swagger, "root"]];

  // Parameters and responses change their shape, so a schema that is reached through one needs a name.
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
