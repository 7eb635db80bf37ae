import type { Json } from "./json.js";

/** `JSON.parse`, but an integer too large for a double arrives as a string with all its digits. */
export function parseJson(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (!/\d{16}/.test(text)) return value;
  const quoted = quoteLargeIntegers(text);
  return quoted === text ? value : (JSON.parse(quoted) as Json);
}

/** Quotes large integers in valid JSON before it is parsed, since Node 20 gives a reviver no source text. */
function quoteLargeIntegers(json: string): string {
  const parts: string[] = [];
  let copied = 0;
  let inString = false;
  for (const { 0: token, index } of json.matchAll(/\\.|"|-?\d[\d.eE+-]*/g)) {
    if (token === '"') inString = !inString;
    else if (!inString && /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token))) {
      parts.push(json.slice(copied, index), `"${token}"`);
      copied = index + token.length;
    }
  }
  return copied === 0 ? json : parts.join("") + json.slice(copied);
}
