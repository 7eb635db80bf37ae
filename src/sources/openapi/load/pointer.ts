import { unescape } from "node:querystring";
import type { Json, JsonObject } from "../../../model/json.js";
import { escapeKey, unescapeKey } from "../../../schema/pointer-keys.js";

/** Splits a fragment such as `#/a/b~1c` into keys. Returns undefined if it is not a JSON Pointer. */
export function keysOf(fragment: string): string[] | undefined {
  const [head, ...keys] = unescape(fragment.replace(/^#/, "")).split("/");
  if (head !== "") return undefined;
  return keys.length === 1 && keys[0] === "" ? [] : keys.map(unescapeKey);
}

export function pointerTo(keys: readonly string[]): string {
  const escape = (key: string): string => escapeKey(key).replaceAll("%", "%25");
  return ["#", ...keys.map(escape)].join("/");
}

export function valueAt(root: Json, keys: readonly string[] | undefined): Json | undefined {
  if (!keys) return undefined;
  let value: Json | undefined = root;
  for (const key of keys) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

/** Sets a property, treating `__proto__` as an ordinary key. */
export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Returns the first of `preferred`, `preferred2`, `preferred3` and so on that `section` does not have. */
export function freeName(section: JsonObject, preferred: string): string {
  let name = preferred;
  for (let n = 2; Object.hasOwn(section, name); n++) name = `${preferred}${n}`;
  return name;
}
