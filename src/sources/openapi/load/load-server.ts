import { basename, parse, resolve } from "node:path";
import { isFolder } from "../../../platform/disk.js";
import type { HttpEndpoint } from "../../../model/endpoint.js";
import { redactor } from "../../../secrets/redact.js";
import { resolveTarget } from "../../../runtime/endpoints/resolve-target.js";
import { ProjectError, type Warn } from "../../../model/errors.js";
import type { HttpConnection } from "../../../model/http.js";
import { objectOr } from "../../../model/json.js";
import { shortFolderName } from "../../../model/names.js";
import { isFetched, type LocatedSource } from "../../../model/source.js";
import { checkOptions, listVariables, recordedSource } from "../../located-source.js";
import type { LoadedServer, SourceContext } from "../../source-reader.js";
import type { ApiDocument } from "../document.js";
import { describeApi } from "../tools/describe-api.js";
import { maskInheritedUrls, withoutEchoes } from "./fetched-secrets.js";
import { loadDocuments } from "./load-documents.js";

/** "Acme's public API" is about Acme. */
const AFTER_OWNER = /(?<=^\S+)['’]s .*/;
/** What any description might say of itself names none of them. */
const GENERIC_WORD = /^(apis?|rest|restful|http|openapi|swagger|v\d+|the|official|spec|specification|documentation)$/;
const USER_INFO = /^https?:\/\/([^/?#]*@)/i;

export async function loadServer(typed: LocatedSource, label: string, context: SourceContext): Promise<LoadedServer> {
  const { warn } = context;
  checkOptions(typed, label);
  const { documents, endpoint, path } = await readDocuments(typed, label, context);
  const ownName = endpoint ? new URL(endpoint.url).hostname : isFolder(path) ? basename(path) : parse(path).name;
  const name = typed.folder ?? shortFolderName(sharedTitle(documents) || ownName);
  const { source, secrets } = recordedSource(typed, name);
  const server = describeApi(documents, { name, baseUrl: source.baseUrl, credentials: source.credentials, warn });
  const connection = server.connection as HttpConnection;
  if (endpoint) {
    shareCredentials(connection, source, endpoint, (message) => warn(`${name}: ${message}`));
    maskInheritedUrls(server, source.location, { ...context.env, ...secrets }, endpoint.secrets);
  } else if (source.headers) connection.headers = source.headers;
  listVariables(server, connection);
  return { server, secrets };
}

export async function readDocuments(
  typed: LocatedSource,
  label: string,
  context: SourceContext,
): Promise<{ documents: ApiDocument[]; endpoint?: HttpEndpoint; path: string }> {
  const { warn, connectTimeoutMs: timeoutMs } = context;
  const endpoint = isFetched(typed)
    ? (resolveTarget({ via: "url", url: typed.location, headers: typed.headers }, context) as HttpEndpoint)
    : undefined;
  if (endpoint) context.watcher?.poll();
  const path = resolve(context.treeDir, typed.location);
  const documents = endpoint
    ? await fetchDocuments(endpoint, context)
    : await loadDocuments(path, { label, warn, timeoutMs, onRead: (read) => context.watcher?.file(read) });
  return { documents, endpoint, path };
}

async function fetchDocuments(endpoint: HttpEndpoint, context: SourceContext): Promise<ApiDocument[]> {
  const { url, headers, label, secrets } = endpoint;
  const hide = redactor(secrets);
  const warn: Warn = (message) => context.warn(hide(message));
  try {
    const documents = await loadDocuments(url, { headers, label, warn, timeoutMs: context.connectTimeoutMs });
    return documents.map((document) => withoutEchoes(document, endpoint));
  } catch (error) {
    throw error instanceof ProjectError ? new ProjectError(error.code, hide(error.reason), error.mend) : error;
  }
}

/** The words that every title has. */
function sharedTitle(documents: ApiDocument[]): string {
  const titles = documents.map(({ root }) => objectOr(root.info).title).filter((title) => typeof title === "string");
  const [first = [], ...others] = titles.map((title) =>
    title
      .toLowerCase()
      .replace(AFTER_OWNER, "")
      .split(/[^\p{L}\p{M}\p{N}]+/u),
  );
  const words = first.filter((word) => word !== "" && others.every((other) => other.includes(word)));
  return words.filter((word) => !GENERIC_WORD.test(word)).join(" ");
}

/** A fetched document chooses the base URL, so it must not be able to draw the user's credentials elsewhere. */
function shareCredentials(connection: HttpConnection, source: LocatedSource, endpoint: HttpEndpoint, warn: Warn): void {
  if (Object.keys(endpoint.headers).length === 0) return;
  const { baseUrl = "" } = connection;
  const origin = URL.canParse(baseUrl) ? new URL(baseUrl).origin : undefined;
  if (source.baseUrl === undefined && origin !== new URL(endpoint.url).origin) {
    const what = source.headers ? "headers given for the document are" : "password of the document's URL is";
    warn(`the ${what} not sent to ${origin ?? "the API"}, another origin. To allow that, name it with --base-url.`);
    return;
  }
  if (source.headers) connection.headers = source.headers;
  const user = USER_INFO.exec(source.location)?.[1];
  if (user && !USER_INFO.test(baseUrl)) connection.baseUrl = baseUrl.replace("://", () => `://${user}`);
}
