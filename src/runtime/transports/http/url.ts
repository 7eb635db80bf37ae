import { unescape } from "node:querystring";
import { badArgument, type Pair } from "./message.js";
import { percentEncode } from "./styles.js";

const PLACEHOLDER = /\{([^{}]*)\}/g;
/** What URL parsers collapse or climb by. Some servers cut a segment at its semicolon first. */
const NOT_A_SEGMENT = /^$|^(\.|%2e){1,2}(;|$)/i;

/**
 * Joins a base URL, a path template and a query. `values` and `query` are already encoded.
 * A template's own query is kept. Its fragment, which documents use to tell two operations on one path apart, is not.
 */
export function buildUrl(base: string, template: string, values: ReadonlyMap<string, string>, query: string[]): string {
  const [, path = "", fixedQuery = ""] = /^([^?#]*)(?:\?([^#]*))?/.exec(template.replace(/\{[?&][^{}]*\}/g, "")) ?? [];
  const fill = (text: string): string =>
    text.replace(PLACEHOLDER, (_, name: string) => {
      const value = values.get(name);
      if (value !== undefined) return value;
      throw badArgument(`The path ${template} has no value for ${JSON.stringify(name)}.`, "Pass it in the input.");
    });
  const segments = path.split("/").map((segment) => {
    const filled = fill(segment);
    if (filled === segment || !NOT_A_SEGMENT.test(filled)) return filled;
    const reason = `${segment} would be ${JSON.stringify(filled)}, which leads to another path than ${template}.`;
    throw badArgument(reason, 'Pass a value that is not empty, "." or "..".');
  });
  // In `?q={q}` the placeholder mostly repeats a query parameter, which is sent as such.
  const fixedPairs = fixedQuery
    .split("&")
    .filter((pair) => [...pair.matchAll(PLACEHOLDER)].every(([, name = ""]) => values.has(name)));

  const url = new URL(base);
  if (path !== "") url.pathname = `${url.pathname.replace(/\/+$/, "")}/${segments.join("/").replace(/^\//, "")}`;
  url.hash = "";
  return withQuery(url, [...pairsOf(url), ...fixedPairs.map(fill), ...query]);
}

/** Adds the keys that the URL does not hold yet. */
export function withQueryKeys(address: string, keys: readonly Pair[]): string {
  if (keys.length === 0) return address;
  const url = new URL(address);
  const missing = keys.filter(([name, value]) => !url.searchParams.getAll(name).includes(value));
  return withQuery(url, [...pairsOf(url), ...missing.map((pair) => pair.map(percentEncode).join("="))]);
}

/** Takes out each pair that repeats a key, also inside a URL to return to. The rest keep their bytes: they may be signed. */
export function withoutQueryKeys(address: string, keys: readonly Pair[]): string {
  const url = new URL(address);
  const repeats = (pair: string, [name, value]: Pair): boolean => {
    const readings = [pair, unescape(pair), unescape(pair.replaceAll("+", " ")), unescape(unescape(pair))];
    // A short value would be found by chance.
    return readings.some((text) => text.includes(value.length < 8 ? `${name}=${value}` : value));
  };
  return withQuery(
    url,
    pairsOf(url).filter((pair) => !keys.some((key) => repeats(pair, key))),
  );
}

function pairsOf(url: URL): string[] {
  return url.search.slice(1).split("&");
}

function withQuery(url: URL, pairs: string[]): string {
  const query = pairs.filter(Boolean).join("&");
  url.search = query && `?${query}`;
  return url.href;
}
