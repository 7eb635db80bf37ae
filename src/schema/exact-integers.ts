import { holdsValue, type JsonSchema } from "../model/json.js";
import { Position } from "./position.js";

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
