import { unescape } from "node:querystring";
import type { Json, JsonObject } from "../../../model/json.js";
import { escapeKey, unescapeKey } from "../../../schema/pointer-keys.js";

/** The keys of a fragment such as `#/a/b~1c`, or nothing where it is not a JSON Pointer. */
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

/** An assignment that takes `__proto__` as any other key. */
export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** `wish`, or the first of `wish2`, `wish3`, … that `section` does not have. */
export function freeName(section: JsonObject, wish: string): string {
  let name = wish;
  for (let n = 2; Object.hasOwn(section, name); n++) name = `${wish}${n}`;
  return name;
}
