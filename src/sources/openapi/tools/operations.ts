import { OPERATION_METHODS } from "../../../model/http.js";
import { compareText, isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../../model/json.js";
import type { ApiDocument } from "../document.js";
import { keysOf, valueAt } from "../load/pointer.js";

export interface Operation {
  document: ApiDocument;
  /** In upper case. */
  method: string;
  path: string;
  pathItem: JsonObject;
  fields: JsonObject;
}

export interface Survey {
  /** By path, then method. */
  operations: Operation[];
  /** Each names what was skipped, and why. */
  skipped: string[];
}

const MOST_HOPS = 32;

/** The object that a Reference Object stands for, with its own fields on top. Nothing, where it leads nowhere. */
export function follow(value: Json | undefined, { root }: ApiDocument): JsonObject | undefined {
  let found = value;
  for (let hops = 0; isJsonObject(found) && hops < MOST_HOPS; hops++) {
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

export function surveyOperations(documents: readonly ApiDocument[]): Survey {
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
        // Two services behind one gateway may each have the same path.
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
