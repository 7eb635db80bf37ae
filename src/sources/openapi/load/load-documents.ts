import { readdirSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { unescape } from "node:querystring";
import { pathToFileURL } from "node:url";
import { isFolder } from "../../../platform/disk.js";
import { ProjectError } from "../../../model/errors.js";
import { compareText, objectOr } from "../../../model/json.js";
import type { ApiDocument } from "../document.js";
import { bundle } from "./bundle.js";
import { DocumentFiles, unreadable, type LoadOptions, type ParsedFile } from "./files.js";
import { claimsToBeDocument, versionOf } from "./recognise.js";
import { convertSwagger, withDefaultScheme } from "./swagger.js";

/** `location` is a URL with no password in it, or the absolute path of a file or a folder. */
export async function loadDocuments(location: string, options: LoadOptions): Promise<ApiDocument[]> {
  const isUrl = /^https?:\/\//i.test(location);
  if (!isUrl && isFolder(location)) return loadFolder(location, options);
  if (/\.(graphqls?|gql)$/i.test(location))
    throw new ProjectError("bad-input", `${options.label} is named as a GraphQL schema.`, "Pass it with --graphql.");
  const url = isUrl ? new URL(location) : pathToFileURL(location);
  const files = new DocumentFiles(url, options);
  const found = await files.read(url);
  if (typeof found === "string") throw notFound(options.label, isUrl, found);
  const file = unescape(posix.basename(url.pathname)) || "openapi";
  const document = await prepare(found, file, files, options);
  return [isUrl ? { ...document, url: found.url.href } : document];
}

async function prepare(
  parsed: ParsedFile,
  file: string,
  files: DocumentFiles,
  { warn }: LoadOptions,
): Promise<ApiDocument> {
  const version = versionOf(parsed.value, parsed.name);
  const isSwagger = version === "2.0";
  const root = parsed.pointersOnly ? objectOr(parsed.value) : await bundle(parsed, { isSwagger, files, warn });
  if (!isSwagger) return { root, version, file };
  const own = root === parsed.value ? structuredClone(root) : root;
  return { root: convertSwagger(withDefaultScheme(own, parsed.url)), version: "3.0", file };
}

async function loadFolder(folder: string, options: LoadOptions): Promise<ApiDocument[]> {
  const files = new DocumentFiles(pathToFileURL(folder + sep), options);
  const documents: ApiDocument[] = [];
  for (const path of candidatesIn(folder, "", options).sort(compareText)) {
    const found = await files.read(pathToFileURL(join(folder, path)));
    if (typeof found === "string" || !claimsToBeDocument(found.value)) continue;
    documents.push(await prepare(found, path, files, options));
  }
  if (documents.length > 0) return documents;
  const mend = 'It needs a .json, .yaml or .yml file with a top-level "openapi" or "swagger" version.';
  throw new ProjectError("bad-input", `The folder ${options.label} holds no OpenAPI document.`, mend);
}

/** Links to folders are not followed, so the search ends. */
function candidatesIn(folder: string, prefix: string, options: LoadOptions): string[] {
  options.onRead?.(join(folder, prefix));
  try {
    return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
      if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
      if (entry.isDirectory()) return candidatesIn(folder, `${prefix}${entry.name}/`, options);
      return /\.(json|ya?ml)$/i.test(entry.name) ? [prefix + entry.name] : [];
    });
  } catch (error) {
    throw error instanceof ProjectError ? error : unreadable(join(options.label, prefix), error);
  }
}

function notFound(label: string, isUrl: boolean, how: "missing" | "elsewhere"): ProjectError {
  if (!isUrl)
    return new ProjectError("bad-input", `${label} does not exist.`, "Give a file, a folder or an http(s) URL.");
  const fault = how === "missing" ? "was not found (404)" : "redirects to an address that is not http(s)";
  return new ProjectError("unreachable", `${label} ${fault}.`, "Check the address. A private one may need --header.");
}
