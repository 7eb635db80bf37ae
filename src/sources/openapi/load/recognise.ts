import { ProjectError } from "../../../model/errors.js";
import { isJsonObject, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import { oneLine, shorten } from "../../../model/text.js";
import type { ApiDocument } from "../document.js";

const SUPPORTED = "Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2";

function declaredVersion(value: Json): string | undefined {
  const { openapi, swagger } = objectOr(value);
  const version = openapi ?? swagger;
  // Without quotes, 2.0 and 3.0 are numbers.
  if (typeof version === "number") return Number.isInteger(version) ? `${version}.0` : String(version);
  return typeof version === "string" && /^\s*\d/.test(version) ? version.trim() : undefined;
}

export function claimsToBeDocument(value: Json): value is JsonObject {
  return declaredVersion(value) !== undefined;
}

export function versionOf(value: Json, name: string): ApiDocument["version"] | "2.0" {
  const declared = declaredVersion(value);
  if (declared === undefined) {
    const [nature, mend] = natureOf(value);
    throw new ProjectError("bad-input", `${name} is not an OpenAPI document: ${nature}.`, mend);
  }
  const minor = /^\d+(\.\d+)?/.exec(declared)?.[0].replace(/^\d+$/, "$&.0");
  if (minor === "2.0" || minor === "3.0" || minor === "3.1" || minor === "3.2") return minor;
  const reason = `${name} declares version ${shorten(oneLine(declared), 20)} of OpenAPI, which is not supported.`;
  throw new ProjectError("bad-input", reason, `Convert it: ${SUPPORTED} are read.`);
}

function natureOf(value: Json): [nature: string, mend: string] {
  const general = `Give a JSON or YAML document with a top-level "openapi" or "swagger" version.`;
  if (value === null) return ["it is empty", general];
  if (typeof value === "string" && /<(!doctype html|html|head|body)\b/i.test(value.slice(0, 2000))) {
    return ["it is an HTML page", "Give the raw document that the page shows, often /openapi.json or /swagger.json."];
  }
  if (Array.isArray(value)) return ["it is a list, or several YAML documents", general];
  if (!isJsonObject(value)) return [/^\s*</.test(String(value)) ? "it is XML" : "it is plain text", general];
  const convert = `Convert it: ${SUPPORTED} are read.`;
  if ("_postman_id" in objectOr(value.info) || (value.info && Array.isArray(value.item))) {
    return ["it seems to be a Postman collection", convert];
  }
  if (value.asyncapi) return ["it seems to be an AsyncAPI document", convert];
  if (value.swaggerVersion) return ["it seems to be Swagger 1, which is not supported", convert];
  if (value.mcpServers) return ["it seems to be an MCP config", "Pass it with --config."];
  if (value.paths) return ["it has paths but no version", 'Add one at the top, such as "openapi": "3.1.0".'];
  if (value.$schema ?? value.properties ?? value.components ?? value.definitions) {
    return ["it seems to hold only schemas", "Give the document that refers to it."];
  }
  return ['it has no "openapi" or "swagger" version', general];
}
