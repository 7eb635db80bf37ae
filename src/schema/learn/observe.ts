import { sortKeys, type JsonObject } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import type { Observed, ObservedType } from "../../model/shapes.js";
import { isKeyedByData } from "./data-keys.js";

/** The shape of one result. The work is linear in its size. */
export function observe(value: unknown): Observed {
  return settled(shapeOf(value, LIMITS.learnedDepth));
}

/** The shape that holds both. The order of observations makes no difference. */
export function mergeShapes(a: Observed, b: Observed): Observed {
  return settled(absorb(structuredClone(a), structuredClone(b)));
}

function shapeOf(value: unknown, depth: number): Observed {
  if (value instanceof Blob) return { types: ["blob"] };
  if (value === null) return { types: ["null"] };
  if (typeof value !== "object") return { types: [typeof value as ObservedType] };
  if (depth === 0) return { types: ["unknown"] };
  const together = (items: unknown[]): Observed =>
    items.reduce<Observed>((shape, item) => absorb(shape, shapeOf(item, depth - 1)), {});
  if (Array.isArray(value)) return { items: together(value) };
  const entries = Object.entries(value);
  if (entries.length > LIMITS.learnedFields || isKeyedByData(entries))
    return { values: together(Object.values(value)) };
  return { fields: Object.fromEntries(entries.map(([key, item]) => [key, shapeOf(item, depth - 1)])) };
}

/** Changes `into`, and may take parts of `other` into it. */
function absorb(into: Observed, other: Observed): Observed {
  if (into.types?.includes("unknown") || other.types?.includes("unknown")) return { types: ["unknown"] };
  for (const type of other.types ?? []) addType(into, type);
  if (other.items) into.items = absorb(into.items ?? {}, other.items);
  if (other.values) into.values = absorb(into.values ?? {}, other.values);
  if (other.fields) into.fields = into.fields ? absorbFields(into.fields, other.fields) : other.fields;
  if (into.fields && (into.values || Object.keys(into.fields).length > LIMITS.learnedFields)) {
    into.values = Object.values(into.fields).reduce(absorb, into.values ?? {});
    into.values.types = into.values.types?.filter((type) => type !== "undefined");
    if (!into.values.types?.length) delete into.values.types;
    delete into.fields;
  }
  return into;
}

function absorbFields(into: Record<string, Observed>, other: Record<string, Observed>): Record<string, Observed> {
  for (const [key, shape] of Object.entries(into)) if (!Object.hasOwn(other, key)) addType(shape, "undefined");
  for (const [key, shape] of Object.entries(other))
    into[key] = absorb(Object.hasOwn(into, key) ? (into[key] as Observed) : { types: ["undefined"] }, shape);
  return into;
}

function addType(shape: Observed, type: ObservedType): void {
  if (!shape.types?.includes(type) && !shape.types?.includes("unknown"))
    shape.types = [...(shape.types ?? []), type].sort();
}

/** With sorted keys, and cut to the depth at which it is small enough to read. */
function settled(shape: Observed): Observed {
  let depth = 0;
  let level = [shape];
  for (let size = 0; level.length > 0; depth++) {
    size += level.length;
    if (size > LIMITS.learnedNodes) return sortKeys(cut(shape, depth - 1) as JsonObject);
    level = level.flatMap(partsOf);
  }
  return sortKeys(shape as JsonObject);
}

function partsOf({ items, values, fields }: Observed): Observed[] {
  return [items ?? [], values ?? [], Object.values(fields ?? {})].flat();
}

function cut(shape: Observed, depth: number): Observed {
  const { items, values, fields } = shape;
  if (depth === 0) return partsOf(shape).length > 0 ? { types: ["unknown"] } : shape;
  return {
    ...shape,
    ...(items && { items: cut(items, depth - 1) }),
    ...(values && { values: cut(values, depth - 1) }),
    ...(fields && {
      fields: Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, cut(field, depth - 1)])),
    }),
  };
}
