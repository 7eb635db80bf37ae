import { OPERATION_METHODS } from "../../../model/http.js";
import { isJsonObject, type Json, type JsonObject } from "../../../model/json.js";

/** The type of an OpenAPI object, known from its position. `schema{}` is a map of schemas. Lists have no own kind. */
export type Kind = Single | `${Single}{}`;

type Single =
  | "root"
  | "components"
  | "pathItem"
  | "operation"
  | "parameter"
  | "header"
  | "requestBody"
  | "response"
  | "mediaType"
  | "securityScheme"
  | "schema"
  | "plain";

const all = (kind: Kind, keys: string): Record<string, Kind> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, kind]));

const PARAMETER: Record<string, Kind> = { schema: "schema", items: "schema", content: "mediaType{}" };

/** The Swagger and OpenAPI fields that affect a call. Examples, defaults and extensions are data, and not walked. */
const FIELDS: Record<Single, Record<string, Kind>> = {
  root: {
    components: "components",
    definitions: "schema{}",
    parameters: "parameter{}",
    responses: "response{}",
    securityDefinitions: "securityScheme{}",
    paths: "pathItem{}",
    ...all("plain", "info servers tags"),
  },
  components: {
    schemas: "schema{}",
    parameters: "parameter{}",
    headers: "header{}",
    requestBodies: "requestBody{}",
    responses: "response{}",
    mediaTypes: "mediaType{}",
    securitySchemes: "securityScheme{}",
    pathItems: "pathItem{}",
  },
  pathItem: {
    ...all("operation", OPERATION_METHODS.join(" ")),
    additionalOperations: "operation{}",
    parameters: "parameter",
  },
  operation: { parameters: "parameter", requestBody: "requestBody", responses: "response{}" },
  parameter: PARAMETER,
  header: PARAMETER,
  requestBody: { content: "mediaType{}" },
  response: { schema: "schema", content: "mediaType{}", headers: "header{}" },
  mediaType: { schema: "schema", itemSchema: "schema" },
  securityScheme: {},
  schema: {
    ...all("schema{}", "properties patternProperties dependentSchemas dependencies definitions $defs"),
    ...all("schema", "allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains"),
    ...all("schema", "additionalProperties unevaluatedProperties propertyNames contentSchema"),
  },
  plain: {},
};

export type Part = [node: JsonObject, kind: Kind];

/** The objects directly inside `node` that are structure and not data. */
export function partsOf(node: JsonObject, kind: Kind): Part[] {
  return Object.entries(node).flatMap(([key, value]) => {
    const inner = kindOfField(kind, key);
    const items: Json[] = Array.isArray(value) ? value : [value];
    return inner ? items.filter(isJsonObject).map((item): Part => [item, inner]) : [];
  });
}

function kindOfField(kind: Kind, key: string): Kind | undefined {
  if (!kind.endsWith("{}")) {
    const fields = FIELDS[kind as Single];
    return Object.hasOwn(fields, key) ? fields[key] : undefined;
  }
  // Only in paths and responses does x- mark an extension. In other maps it starts a name, such as a header's.
  const isExtension = key.startsWith("x-") && (kind === "pathItem{}" || kind === "response{}");
  return isExtension ? undefined : (kind.slice(0, -2) as Single);
}

/** Where a document keeps the named objects of each kind. */
export function sectionsOf(isSwagger: boolean): Map<Kind, string[]> {
  const maps = Object.entries(isSwagger ? FIELDS.root : FIELDS.components);
  return new Map(
    maps
      .filter(([, kind]) => kind.endsWith("{}") && kind !== "pathItem{}")
      .map(([key, kind]) => [kind.slice(0, -2) as Single, isSwagger ? [key] : ["components", key]]),
  );
}
