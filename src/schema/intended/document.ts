import { isJsonObject, listOr, objectOr, type Json, type JsonObject, type JsonSchema } from "../../model/json.js";
import { subschemasOf } from "../map-schemas.js";
import { convertExclusiveBounds, type View } from "../openapi-dialect.js";
import { indexReferences, type References } from "../references.js";
import { intendedKeywords } from "./keywords.js";

/** The keys that an object may have, and the schema for the value of any other key. */
export interface Closure {
  keys: string[];
  others: JsonSchema;
}

const COMBINATORS = ["$ref", "allOf", "anyOf", "oneOf", "not"];

/**
 * Reads a whole schema so that it allows what its generated type allows. Above all, the type merges the parts of an
 * object, where JSON Schema lets each part with `additionalProperties: false` refuse the keys of the others.
 */
export class IntendedDocument {
  readonly #root: JsonSchema;
  readonly #view: View;
  #references: References | undefined;
  /** The parts that would refuse a key which the schemas combined with them name. */
  readonly #opened = new Set<JsonObject>();

  constructor(root: JsonSchema, view: View) {
    this.#root = root;
    this.#view = view;
    const parts = [...this.everyPart(root)];
    if (!parts.some(limitsOtherKeys)) return;
    for (const part of parts) if (mayConflict(part)) this.#openConflicts(part);
  }

  target(part: JsonObject): JsonSchema | undefined {
    if (typeof part.$ref !== "string") return undefined;
    return (this.#references ??= indexReferences(this.#root)).resolve(part, part.$ref)?.schema;
  }

  /** Lists a schema and all that is inside it or that it refers to. */
  everyPart(schema: Json | undefined): Set<JsonObject> {
    const parts = new Set([schema].filter(isJsonObject));
    for (const part of parts) {
      for (const child of subschemasOf(part)) parts.add(child);
      const target = this.target(part);
      if (isJsonObject(target)) parts.add(target);
    }
    return parts;
  }

  /** Returns a corrected copy of one schema object. The schemas inside it are still to be read. */
  read(written: JsonObject): JsonObject {
    const { nullable, ...part } = intendedKeywords(written, this.#view);
    convertExclusiveBounds(part);
    if (this.#opened.has(written)) {
      delete part.additionalProperties;
      delete part.unevaluatedProperties;
    } else if (part.additionalProperties === false && isFreeForm(part)) delete part.additionalProperties;
    // Authors put null in `type` or in `enum` and forget the other.
    const listsNull = Array.isArray(part.enum) && (part.enum.includes(null) || listOr(part.type).includes("null"));
    return nullable === true || listsNull ? orNull(part) : part;
  }

  /** What the whole of an object must refuse in place of its opened parts. Undefined if it has none, or is open. */
  closureOf(whole: JsonObject): Closure | undefined {
    if (this.#opened.size === 0) return undefined;
    const parts = this.#partsOf([whole]);
    if (!parts.some((part) => this.#opened.has(part)) || parts.some((part) => part.patternProperties)) return undefined;
    const others = this.#othersOf(whole, new Map());
    return others === undefined ? undefined : { keys: [...new Set(parts.flatMap(keysOf))], others };
  }

  #openConflicts(whole: JsonObject): void {
    const sides = [[this.target(whole)], ...listOr(whole.allOf).map((part) => [part]), ...alternativesIn(whole)];
    const groups = [[whole], ...sides.map((side) => this.#partsOf(side))].filter((group) => group.length > 0);
    for (const group of groups) {
      const closed = group.filter(limitsOtherKeys);
      if (closed.length === 0) continue;
      const beside = groups.filter((other) => other !== group).flat();
      const keys = [...keysOf(whole), ...beside.flatMap(keysOf)];
      const takesOthers = beside.some((part) => part.patternProperties || part.additionalProperties);
      for (const part of closed) {
        // `unevaluatedProperties` sees the keys of the schemas inside its own, except those of a failed condition.
        if (part === whole && part.additionalProperties === undefined && part.if === undefined) continue;
        // A required key that is not listed is no conflict if the schema takes unlisted keys.
        if (part === whole && beside.length === 0 && (part.patternProperties || unlistedSchema(part))) continue;
        const isRefused = (key: string): boolean => !Object.hasOwn(objectOr(part.properties), key);
        if (keys.some(isRefused) || (takesOthers && unlistedSchema(part) === false)) this.#opened.add(part);
      }
    }
  }

  /** Lists the schema objects that describe the same value as one of `schemas`. */
  #partsOf(schemas: readonly (Json | undefined)[]): JsonObject[] {
    const parts = new Set(schemas.filter(isJsonObject));
    for (const part of parts)
      for (const inner of [this.target(part), ...listOr(part.allOf), ...alternativesIn(part).flat()])
        if (isJsonObject(inner)) parts.add(inner);
    return [...parts];
  }

  /** As in the generated type, a part that takes other keys wins over one that takes none. */
  #othersOf(part: Json | undefined, known: Map<JsonObject, JsonSchema | undefined>): JsonSchema | undefined {
    if (!isJsonObject(part)) return undefined;
    if (known.has(part)) return known.get(part);
    // This entry ends a loop of references.
    known.set(part, undefined);
    const ofUnion = (branches: Json | undefined): JsonSchema | undefined => {
      const objects = listOr(branches).filter((one) => [objectOr(one).type ?? "object"].flat().includes("object"));
      const each = objects.map((branch) => this.#othersOf(branch, known));
      if (each.some(Boolean)) return true;
      return each.length > 0 && each.every((others) => others === false) ? false : undefined;
    };
    const inner = [this.target(part), ...listOr(part.allOf)].map((one) => this.#othersOf(one, known));
    const stated = [unlistedSchema(part), ...inner, ofUnion(part.anyOf), ofUnion(part.oneOf)];
    known.set(part, stated.find(Boolean) ?? stated.find((others) => others === false));
    return known.get(part);
  }
}

/** Generators close a free-form payload by mistake. With `maxProperties: 0`, no key is really allowed. */
export function isFreeForm({ properties, patternProperties, maxProperties }: JsonObject): boolean {
  return Object.keys({ ...objectOr(properties), ...objectOr(patternProperties) }).length === 0 && maxProperties !== 0;
}

/** Most parts of a large API are scalars, bare references and bare unions, none of which combines two sets of keys. */
function mayConflict({ $ref, allOf, anyOf, oneOf, ...rest }: JsonObject): boolean {
  const combined = [$ref, anyOf, oneOf, ...listOr(allOf)].filter(Boolean);
  return combined.length > 1 || Boolean(rest.properties ?? rest.required ?? rest.additionalProperties ?? rest.if);
}

function limitsOtherKeys(part: JsonObject): boolean {
  return (unlistedSchema(part) ?? true) !== true;
}

function unlistedSchema(part: JsonObject): JsonSchema | undefined {
  const others = part.additionalProperties ?? part.unevaluatedProperties;
  if (isJsonObject(others)) return Object.keys(others).length === 0 || others;
  return typeof others === "boolean" && (others || !isFreeForm(part)) ? others : undefined;
}

/** Lists the groups of schemas of which a value needs to fit only some. */
function alternativesIn(part: JsonObject): Json[][] {
  const { anyOf, oneOf, dependentSchemas, dependencies } = part;
  const conditional = [part.if, part.then, part.else].filter(isJsonObject);
  const dependent = [dependentSchemas, dependencies].flatMap((map) => Object.values(objectOr(map)));
  return [listOr(anyOf), listOr(oneOf), [...conditional, ...dependent]];
}

function keysOf({ properties, required }: JsonObject): string[] {
  return [...Object.keys(objectOr(properties)), ...listOr(required).map(String)];
}

function orNull({ const: only, ...part }: JsonObject): JsonObject {
  const values = only === undefined ? part.enum : [only];
  if (Array.isArray(values)) part.enum = values.includes(null) ? values : [...values, null];
  if (part.type !== undefined && ![part.type].flat().includes("null")) part.type = [part.type, "null"].flat();
  const entries = Object.entries(part);
  const combining = entries.filter(([keyword]) => COMBINATORS.includes(keyword));
  if (combining.length === 0) return part;
  const rest = Object.fromEntries(entries.filter((entry) => !combining.includes(entry)));
  return { ...rest, anyOf: [Object.fromEntries(combining), { type: "null" }] };
}

/** The generated type is a plain union, so a value may fit several branches of a `oneOf`. */
export function withAnyOf(part: JsonObject): JsonObject {
  const { oneOf, ...rest } = part;
  if (!Array.isArray(oneOf)) return part;
  return rest.anyOf ? { ...rest, allOf: [...listOr(rest.allOf), { anyOf: oneOf }] } : { ...rest, anyOf: oneOf };
}
