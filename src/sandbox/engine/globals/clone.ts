import type { Globals } from "./core.js";

export const cloneGlobals: Globals = {
  install,
  lazy: ["structuredClone"],
  types: "declare function structuredClone<T>(value: T): T;",
};

function install(): Record<string, unknown> {
  const clone = (value: unknown, copies: Map<unknown, unknown>): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value))
      return Reflect.construct(value.constructor, [value]);
    if (value instanceof Map || value instanceof Set)
      return Reflect.construct(value.constructor, [clone([...value], copies)]);
    const copy = Array.isArray(value) ? [] : {};
    copies.set(value, copy);
    const entries = Object.entries(value).map(([key, item]) => [key, clone(item, copies)]);
    return Object.assign(copy, Object.fromEntries(entries));
  };
  return { structuredClone: (value: unknown) => clone(value, new Map()) };
}
