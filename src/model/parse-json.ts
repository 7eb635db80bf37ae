// Reads and writes JSON without rounding the integers that are too large for a double.
import { holdsValue, type Json } from "./json.js";

/** What a marked bigint starts with. It is random, so that no string of a server or user is taken for one. */
let mark: string | undefined;

export function mayHoldLargeInteger(text: string): boolean {
  return /\d{16}/.test(text);
}

/** `JSON.parse`, but a large integer arrives with all its digits: as a string, or as what `large` makes of them. */
export function parseJson(text: string): Json;
export function parseJson(text: string, large: (digits: string) => unknown): unknown;
export function parseJson(text: string, large?: (digits: string) => unknown): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!mayHoldLargeInteger(text)) return rounded;
  const quoted = quoteLargeIntegers(text);
  if (quoted === text) return rounded;
  const exact: unknown = JSON.parse(quoted);
  return large ? convertQuoted(exact, rounded, large) : exact;
}

/** `JSON.stringify`, but a bigint is written as a bare number. `check` sees each value first, and may throw. */
export function writeJson(value: unknown, indent?: number, check?: (key: string, item: unknown) => void): string {
  // A replacer slows the writing down, so it is left out unless a bigint makes the plain call throw. The call would
  // not throw in a program that has given bigints a `toJSON`.
  if (!check && !("toJSON" in BigInt.prototype)) {
    try {
      return JSON.stringify(value, undefined, indent);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
  }
  return unmarkBigints(markedJson(value, indent, check));
}

/**
 * Replaces each bigint with a marked string, for code that calls `JSON.stringify` itself, as the MCP SDK does. Node 20
 * has no `JSON.rawJSON`, so the text that such code writes must then pass through {@link unmarkBigints}.
 */
export function markBigints<T>(value: T): T {
  return holdsBigint(value) ? (JSON.parse(markedJson(value)) as T) : value;
}

/** Turns the marked strings in JSON text into bare numbers, also in JSON that a string of that text holds. */
export function unmarkBigints(text: string): string {
  return mark && text.includes(mark) ? text.replace(new RegExp(`(\\\\?")${mark}(-?\\d+)\\1`, "g"), "$2") : text;
}

export function holdsBigint(value: unknown): boolean {
  return holdsValue(value, (item) => typeof item === "bigint");
}

function markedJson(value: unknown, indent?: number, check?: (key: string, item: unknown) => void): string {
  function replace(this: Record<string, unknown>, key: string, item: unknown): unknown {
    check?.(key, item);
    const integer = typeof item === "bigint" ? item : this[key];
    return typeof integer === "bigint" ? `${(mark ??= crypto.randomUUID())}${integer}` : item;
  }
  return JSON.stringify(value, replace, indent);
}

/** Converts each string of `exact` that is a number in `rounded`. It does not recurse, since JSON can nest deeply. */
function convertQuoted(exact: unknown, rounded: unknown, large: (digits: string) => unknown): unknown {
  type Holder = Record<string, unknown>;
  const root = { value: exact };
  const pending: [Holder, Holder][] = [[root, { value: rounded }]];
  for (const [holder, twin] of pending) {
    for (const [key, item] of Object.entries(holder)) {
      if (typeof item === "string" && typeof twin[key] === "number") holder[key] = large(item);
      else if (typeof item === "object" && item !== null) pending.push([item as Holder, twin[key] as Holder]);
    }
  }
  return root.value;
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
