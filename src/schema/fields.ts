import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../model/json.js";
import { sharedName, type Server } from "../model/server.js";
import { indexReferences, type References } from "./references.js";

/** A property at any depth of a schema, reduced to what search needs. */
export interface Field {
  key: string;
  /** A property of the root has depth 0. Arrays add no depth. */
  depth: number;
  /** Whether its direct parent requires it, even if that parent is optional. */
  required: boolean;
  description: string;
  /** The string values that `enum` lists for it or for its items. */
  choices: string[];
  /** The names of the shared definitions that it, or its items, refer to. */
  types: string[];
}

const MOST_PARTS = 40;

/** Lists up to `limit` properties down to `depth`, breadth first, and the definitions that the root refers to. */
export function fieldsOf(
  root: JsonSchema | undefined,
  { definitions = {} }: Pick<Server, "definitions">,
  { depth: deepest, limit }: { depth: number; limit: number },
): { fields: Field[]; types: string[] } {
  let references: References | undefined;
  const local = (part: JsonObject, ref: string): JsonSchema | undefined =>
    (references ??= indexReferences(root ?? true)).resolve(part, ref)?.schema;
  const partsOf = (schema: Json | undefined): { parts: JsonObject[]; types: string[] } => {
    const parts = new Set([schema].filter(isJsonObject));
    const types: string[] = [];
    for (const outer of parts) {
      const { $ref, items, allOf, anyOf, oneOf } = outer;
      const name = typeof $ref === "string" ? sharedName($ref) : undefined;
      if (name !== undefined) types.push(name);
      const target = name !== undefined ? definitions[name] : typeof $ref === "string" && local(outer, $ref);
      for (const part of [target, items, allOf, anyOf, oneOf].flat())
        if (isJsonObject(part) && parts.size < MOST_PARTS) parts.add(part);
    }
    return { parts: [...parts], types };
  };
  const top = partsOf(root);
  const fields: Field[] = [];
  const pending = [{ parts: top.parts, depth: 0 }];
  for (const { parts, depth } of pending) {
    const required = new Set(parts.flatMap((part) => part.required ?? []));
    for (const [key, schema] of parts.flatMap(({ properties }) =>
      isJsonObject(properties) ? Object.entries(properties) : [],
    )) {
      if (fields.length === limit) return { fields, types: top.types };
      const { parts: inner, types } = partsOf(schema);
      const description = inner.map((part) => part.description).find((text) => typeof text === "string") ?? "";
      const choices = inner.flatMap((part) => part.enum ?? []).filter((choice) => typeof choice === "string");
      fields.push({ key, depth, required: required.has(key), description, choices, types });
      if (depth < deepest) pending.push({ parts: inner, depth: depth + 1 });
    }
  }
  return { fields, types: top.types };
}
