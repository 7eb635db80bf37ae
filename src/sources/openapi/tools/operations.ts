import { OPERATION_METHODS } from "../../../model/http.js";
import { compareText, isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import type { ApiDocument } from "../document.js";
import { keysOf, valueAt } from "../load/pointer.js";

export interface Operation {
  document: ApiDocument;
  /** The method is in upper case. */
  method: string;
  path: string;
  pathItem: JsonObject;
  fields: JsonObject;
}

export interface OperationList {
  /** They are sorted by path, then by method. */
  operations: Operation[];
  skipped: string[];
}

const MAX_HOPS = 32;

/** Resolves a Reference Object, whose own fields override the target's. Returns undefined if it leads nowhere. */
export function follow(value: Json | undefined, { root }: ApiDocument): JsonObject | undefined {
  let found = value;
  for (let hops = 0; isJsonObject(found) && hops < MAX_HOPS; hops++) {
    if (typeof found.$ref !== "string") return found;
    const { $ref, ...own } = found;
    const target = $ref.startsWith("#") ? valueAt(root, keysOf($ref)) : undefined;
    found = isJsonObject(target) ? { ...target, ...own } : undefined;
  }
  return undefined;
}

export function textOf(value: Json | undefined): string | undefined {
  return (typeof value === "string" || typeof value === "number") && String(value).trim()
    ? String(value).replace(/\r\n?/g, "\n").trim()
    : undefined;
}

export function listOperations(documents: readonly ApiDocument[]): OperationList {
  const found = new Map<string, Operation>();
  const skipped: string[] = [];
  for (const document of documents) {
    for (const [path, item] of Object.entries(objectOr(document.root.paths))) {
      if (path.startsWith("x-")) continue;
      const pathItem = follow(item, document);
      if (!pathItem) skipped.push(`${path} (its path item is no object, or a reference that leads nowhere)`);
      const standard = Object.entries(pathItem ?? {}).filter(([key]) => OPERATION_METHODS.includes(key.toLowerCase()));
      for (const [key, value] of [...standard, ...Object.entries(objectOr(pathItem?.additionalOperations))]) {
        const [method, fields] = [key.toUpperCase(), follow(value, document)];
        const route = `${method} ${path}`;
        // Two services on one host may have the same path, so the server URL is part of the key.
        const place = `${route} ${servicePath(document)}`;
        const earlier = found.get(place);
        if (earlier) skipped.push(`${route} in ${document.file} (${earlier.document.file} has it too)`);
        else if (!fields || !pathItem || !/^[A-Z-]+$/.test(method))
          skipped.push(`${route} (it is not an operation object)`);
        else found.set(place, { document, method, path: path.startsWith("/") ? path : `/${path}`, pathItem, fields });
      }
    }
    if (Object.keys(objectOr(document.root.webhooks)).length > 0)
      skipped.push(`the webhooks of ${document.file} (the API makes those calls, not you)`);
  }
  const operations = [...found.values()].sort((a, b) => compareText(a.path, b.path) || compareText(a.method, b.method));
  return { operations, skipped };
}

function servicePath({ root }: ApiDocument): string {
  const { url } = objectOr(listOr(root.servers)[0]);
  return typeof url === "string" ? url.replace(/\/$/, "") : "";
}

/** Returns the first usable server URL, with its variables at their defaults. It stays relative if it has no base. */
export function serverUrl(servers: Json | undefined, document: ApiDocument): string | undefined {
  const urls = listOr(servers).flatMap((server) => {
    const { url, variables } = objectOr(server);
    const fill = (placeholder: string, name: string): string => {
      const { default: usual, enum: choices } = objectOr(objectOr(variables)[name]);
      return usual === "" ? "" : (textOf(usual ?? listOr(choices)[0]) ?? placeholder);
    };
    // A dollar sign is escaped, or the document could make us expand an environment variable.
    return (
      textOf(url)
        ?.replace(/\{([^{}]*)\}/g, fill)
        .replaceAll("$", "%24") ?? []
    );
  });
  const usable = urls.filter((url) => !url.includes("{")).map((url) => absolute(url, document.url));
  const isHome = (url: string): boolean =>
    document.url !== undefined && URL.canParse(url) && new URL(url).origin === new URL(document.url).origin;
  const [first] = usable;
  // A document may list one host under both http and https. The scheme that served it is known to work.
  const home = usable.find((url) => isHome(url) && url.replace(/^\w+:/, "") === first?.replace(/^\w+:/, ""));
  return (home ?? first)?.replace(/(?<=.)\/$/, "");
}

export function absolute(url: string, base: string | undefined): string {
  if (base === undefined && url.startsWith("//")) return `https:${url}`;
  return URL.canParse(url, base) ? new URL(url, base).href : url;
}

export const isAbsoluteUrl = (url: string | undefined): url is string => url !== undefined && /^https?:\/\//i.test(url);
