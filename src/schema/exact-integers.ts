import type { JsonSchema } from "../model/json.js";
import { isPlainObject, Position } from "./position.js";

/**
 * Turns each digit string that is too large for a double into a `bigint`, where the schema wants a number and no string.
 * The value is never changed in place, and is returned itself if it holds no such string.
 */
export function withExactIntegers<T>(schema: JsonSchema, value: T, definitions?: Record<string, JsonSchema>): T {
  if (!holdsValue(value, isLargeDigits)) return value;
  const ancestors = new Set<unknown>();
  const exact = (item: unknown, position: Position): unknown => {
    if (isLargeDigits(item))
      return position.allows("integer", "number") && !position.allows("string") ? BigInt(item) : item;
    // A circular value is left for the transport to refuse.
    if (typeof item !== "object" || ancestors.has(item)) return item;
    ancestors.add(item);
    const changed = position.mapChildren(item, exact);
    ancestors.delete(item);
    return changed;
  };
  return exact(value, Position.root(schema, definitions)) as T;
}

export function isLargeDigits(value: unknown): value is string {
  return typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value));
}

/** Searches a value at every depth, without recursion, so that a circular or very deep one is safe. */
export function holdsValue(value: unknown, test: (item: unknown) => boolean): boolean {
  const containers = new Set<object>([[value]]);
  for (const container of containers) {
    for (const item of Object.values(container)) {
      if (test(item)) return true;
      if (Array.isArray(item) || isPlainObject(item)) containers.add(item);
    }
  }
  return false;
}
