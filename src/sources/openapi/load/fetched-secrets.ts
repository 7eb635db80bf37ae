import type { Environment, HttpEndpoint } from "../../../model/endpoint.js";
import { redactor } from "../../../secrets/redact.js";
import { variablesIn } from "../../../platform/variables.js";
import { isJsonObject, objectOr, type Json } from "../../../model/json.js";
import type { Server, SourceTool } from "../../../model/server.js";
import type { ApiDocument } from "../document.js";

/** A fetched document without the secrets that it echoes, and with no query in its URL. */
export function withoutEchoes(document: ApiDocument, { secrets, url: typed }: HttpEndpoint): ApiDocument {
  const url = new URL(document.url ?? typed);
  url.search = url.hash = "";
  if (secrets.length === 0) return { ...document, url: url.href };
  const hide = redactor(secrets);
  const clean = (value: Json): Json => {
    if (typeof value === "string") return hide(value);
    if (Array.isArray(value)) return value.map(clean);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [hide(key), clean(item)]));
  };
  return { ...document, root: objectOr(clean(document.root)), file: hide(document.file), url: url.href };
}

/** A token in the path of the document's URL reaches every URL that is relative to it. It becomes its variable. */
export function maskInheritedUrls(
  server: Server<SourceTool>,
  location: string,
  env: Environment,
  secrets: string[],
): void {
  const variables = variablesIn(location).filter((name) => secrets.includes(env[name] ?? ""));
  if (variables.length === 0) return;
  const maskSegment = (segment: string): string => {
    const variable = variables.find((name) => env[name] === segment);
    return variable ? `/\${${variable}}` : `/${segment}`;
  };
  const mask = (url: string): string =>
    url.replace(/(?<!\/)\/([^/?#]+)/g, (_, segment: string) => maskSegment(segment));
  const { connection, tools } = server;
  for (const holder of [connection, ...tools.map(({ binding }) => binding)]) {
    if (holder.kind === "http" && holder.baseUrl) holder.baseUrl = mask(holder.baseUrl);
  }
  for (const scheme of Object.values((connection.kind === "http" && connection.auth) || {})) {
    if (scheme.type === "client-credentials") scheme.tokenUrl = mask(scheme.tokenUrl);
  }
}
