import type { Json } from "../../model/json.js";

const URL_PARTS = "href origin protocol username password host hostname port pathname search hash".split(" ");
const QUERY_METHODS = new Set(["append", "delete", "get", "getAll", "has", "set", "sort", "entries", "keys", "values"]);

/** Pure functions that implement the sandbox's URL, btoa and similar globals. Their arguments are untrusted. */
export const HELPERS = new Map<string, (first: Json, second: Json) => unknown>([
  ["btoa", (text) => btoa(String(text))],
  ["atob", (text) => atob(String(text))],
  ["encode", (text) => Buffer.from(String(text)).toString("latin1")],
  ["decode", (bytes) => new TextDecoder().decode(Uint8Array.from(bytes as number[]))],
  ["url", (given) => urlParts(given as string[])],
  ["query", (given, step) => changeQuery(given as string, step as string[])],
]);

function urlParts([address = "", base, part, value = ""]: string[]): object {
  const url = new URL(address, base || undefined);
  if (part && part !== "origin" && URL_PARTS.includes(part)) Reflect.set(url, part, value);
  return Object.fromEntries(URL_PARTS.map((name) => [name, url[name as keyof URL]]));
}

function changeQuery(given: string, [method = "", ...args]: string[]): unknown[] {
  const query = new URLSearchParams(given);
  const result: unknown = QUERY_METHODS.has(method) ? Reflect.apply(query[method as "get"], query, args) : undefined;
  return [String(query), result && typeof result === "object" ? [...(result as Iterable<unknown>)] : result];
}
