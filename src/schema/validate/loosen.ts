import type { Json, JsonObject } from "../../model/json.js";
import { parseJson } from "../../model/parse-json.js";
import { isSame, type Variant } from "../compare/variants.js";
import { isLargeDigits } from "../exact-integers.js";
import { scalarAs } from "../intended/scalars.js";
import { escapeKey } from "../pointer-keys.js";
import { isPlainObject, requiredKeys, type Position } from "../position.js";

/**
 * Converts the values that a host or a model wrote loosely, such as `"5"` for a number, where they have one meaning.
 * Only the values at `pointers`, which did not fit, are touched. If none changes, `input` itself is returned.
 */
export function loosened(input: JsonObject, root: Position, pointers: readonly string[]): JsonObject {
  const onTheWay = new Set<string>();
  for (let pointer of pointers)
    for (; pointer && !onTheWay.has(pointer); pointer = pointer.slice(0, pointer.lastIndexOf("/")))
      onTheWay.add(pointer);

  const visit = (value: unknown, position: Position, pointer: string): unknown => {
    if (!fits(value, position)) return [...readingsOf(value, position).filter((one) => fits(one, position)), value][0];
    if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
    const isWrong = (key: string): boolean => onTheWay.has(`${pointer}/${escapeKey(key)}`);
    const changed = position.mapChildren(value, (child, inner, key) =>
      isWrong(key) ? visit(child, inner, `${pointer}/${escapeKey(key)}`) : child,
    );
    return isPlainObject(changed) ? withKeysSettled(changed, position, isWrong) : changed;
  };
  return visit(input, root, "") as JsonObject;
}

/** Looks only at the type and the listed values. The validator judges the rest afterwards. */
function fits(value: unknown, { variants }: Position): boolean {
  const plain = typeof value === "bigint" ? Number(value) : value;
  const type = plain === null ? "null" : Array.isArray(plain) ? "array" : typeof plain;
  const takes = (variant: Variant): boolean =>
    (variant.type === type || (variant.type === "integer" && Number.isInteger(plain))) &&
    (typeof plain === "object" || (variant.values?.includes(plain as Json) ?? true));
  return variants.some(takes);
}

/** Lists what else a value can stand for. */
function readingsOf(value: unknown, position: Position): unknown[] {
  const isListed = (one: unknown, { variants }: Position): boolean =>
    variants.some(({ type, values }) => type !== "boolean" && type !== "null" && values?.includes(one as Json));
  const readings: unknown[] = [];
  if (typeof value === "string")
    readings.push(isLargeDigits(value) ? BigInt(value) : scalarAs(value, ["number", "boolean"]), parsedText(value));
  // The text of any other number is not known, since `1.10` and `1.1` arrive as the same one.
  else if (typeof value === "bigint" || Number.isSafeInteger(value)) readings.push(String(value));
  else if (typeof value !== "object" && isListed(String(value), position)) readings.push(String(value));
  if (isListed(value, position.item(0))) readings.push([value]);
  return readings.filter((reading) => reading !== undefined);
}

function parsedText(text: string): unknown {
  if (!/^\s*[[{]|^null$/.test(text)) return undefined;
  try {
    return parseJson(text, BigInt);
  } catch {
    return undefined;
  }
}

/** Drops each `null` that stands for "not given", and fills in each required key that has a default. */
function withKeysSettled(value: JsonObject, position: Position, isWrong: (key: string) => boolean): JsonObject {
  const variants = position.variantsFor(value);
  const [first = [], ...others] = variants.map(requiredKeys);
  const required = first.filter((key) => others.every((keys) => keys.includes(key)));
  const defaultOf = (key: string): Json | undefined => {
    const inner = position.property(key, variants);
    const [chosen, ...rest] = inner.defaults;
    const isUsable = fits(chosen, inner) || readingsOf(chosen, inner).some((reading) => fits(reading, inner));
    return isUsable && rest.every((other) => isSame(other, chosen)) ? chosen : undefined;
  };
  const meansAbsent = (key: string): boolean => {
    if (value[key] !== null || !isWrong(key)) return false;
    const inner = position.property(key, variants);
    return (
      inner.variants.length > 0 && !inner.allows("null") && (!required.includes(key) || defaultOf(key) !== undefined)
    );
  };

  const kept = new Map(Object.entries(value).filter(([key]) => !meansAbsent(key)));
  let isChanged = kept.size < Object.keys(value).length;
  for (const key of required) {
    const filling = kept.get(key) === undefined ? defaultOf(key) : undefined;
    if (filling === undefined) continue;
    kept.set(key, structuredClone(filling));
    isChanged = true;
  }
  return isChanged ? Object.fromEntries(kept) : value;
}
