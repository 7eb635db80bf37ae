import type { Core, Globals } from "./core.js";

/** The `state` object. A key's value enters the engine only when the script reads it, so a large state costs nothing. */
export const stateGlobals: Globals = { install, types: "declare const state: Record<string, any>;" };

function install(core: Core): Record<string, unknown> {
  const { state: given } = core.setup;
  if (given === undefined) return {};
  if (typeof given === "string") {
    const refuse = (): never => {
      throw new Error(given);
    };
    return { state: new Proxy({}, { get: refuse, set: refuse, has: refuse, ownKeys: refuse }) };
  }
  const { parse, stringify } = JSON;
  const state: Record<string, unknown> = {};
  const read = new Map<string, string>();
  const hold = <T>(key: string, value: T): T => {
    Object.defineProperty(state, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  for (const key of given) {
    Object.defineProperty(state, key, {
      get() {
        const json = core.bridge("state", key);
        read.set(key, json);
        return hold(key, parse(json));
      },
      set(value) {
        hold(key, value);
      },
      enumerable: true,
      configurable: true,
    });
  }
  const toJson = (key: string, whole: unknown): string | undefined =>
    stringify(whole, (_, value: unknown) => {
      // The next script would get an empty or plain object in its place, and read wrong values from that.
      if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value))
        throw new Error(`state.${key} has a ${value.constructor.name}. Use an array or a plain object.`);
      return typeof value === "bigint" || value instanceof Error ? String(value) : value;
    });
  core.stateChanges = () => {
    // The script may have assigned another object to `state` itself.
    const now: Record<string, unknown> = Object((globalThis as { state?: unknown }).state);
    const isUnread = (key: string): boolean =>
      now === state && "get" in Object(Object.getOwnPropertyDescriptor(now, key));
    return [...new Set([...given, ...Object.keys(now)])].flatMap((key): [string, string | null][] => {
      if (isUnread(key)) return [];
      const json = Object.hasOwn(now, key) ? toJson(key, now[key]) : undefined;
      return json !== undefined && json === read.get(key) ? [] : [[key, json ?? null]];
    });
  };
  return { state };
}
