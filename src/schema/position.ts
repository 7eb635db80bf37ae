import { isJsonObject, listOr, objectOr, type Json, type JsonObject, type JsonSchema } from "../model/json.js";
import { allOf, Expander, type Variant } from "./compare/variants.js";

/** What a schema allows at one position in a value, such as `body.items[0].id`, across all of its branches. */
export class Position {
  /** This is empty if the schema says nothing about the position, or has too many branches to tell. */
  readonly variants: readonly Variant[];
  readonly #expander: Expander;
  readonly #children = new Map<string, Position>();

  static root(schema: JsonSchema, definitions?: Record<string, JsonSchema>): Position {
    const expander = new Expander(definitions);
    expander.enter(schema);
    return new Position(expander, [[schema]]);
  }

  /** A value fits the position if it fits every schema of one of the `alternatives`. */
  private constructor(expander: Expander, alternatives: readonly Json[][]) {
    this.#expander = expander;
    const expansions = alternatives.filter((schemas) => schemas.length > 0).map((schemas) => expander.expand(schemas));
    this.variants = expansions.some(({ isCut }) => isCut) ? [] : expansions.flatMap(({ variants }) => variants);
  }

  allows(...types: string[]): boolean {
    return this.variants.some(({ type }) => types.includes(type));
  }

  /** The object variants that `value` can be meant as, going by tags such as `kind: "card"`, then by required keys. */
  variantsFor(value: JsonObject): Variant[] {
    const hasItsTags = (variant: Variant): boolean =>
      Object.entries(value).every(([key, item]) => {
        if (typeof item === "object" || item === undefined) return true;
        const { variants } = this.property(key, [variant]);
        const lists = ({ values }: Variant): boolean => values?.some((tag) => String(tag) === String(item)) ?? true;
        return variants.length === 0 || variants.some(lists);
      });
    const hasItsKeys = (variant: Variant): boolean =>
      requiredKeys(variant).every(
        (key) => Object.hasOwn(value, key) || this.property(key, [variant]).defaults.length > 0,
      );
    let candidates = this.variants.filter(({ type }) => type === "object");
    for (const test of [hasItsTags, hasItsKeys]) {
      const passing = candidates.length > 1 ? candidates.filter(test) : [];
      if (passing.length > 0) candidates = passing;
    }
    return candidates;
  }

  get defaults(): Json[] {
    return this.variants.flatMap((variant) => allOf(variant, "default").slice(0, 1));
  }

  /** As in the generated types, a key that is not listed may have the type of any of the `patternProperties`. */
  property(key: string, variants: readonly Variant[]): Position {
    const listing = ({ parts }: Variant): Json[] =>
      parts.flatMap(({ properties }) =>
        isJsonObject(properties) && Object.hasOwn(properties, key) ? [properties[key] ?? true] : [],
      );
    const unlisted = ({ patternProperties, additionalProperties }: JsonObject): Json[] => {
      const anyOf = [...Object.values(objectOr(patternProperties)), additionalProperties ?? false].filter(Boolean);
      return anyOf.length > 0 ? [{ anyOf }] : [];
    };
    const listed = variants.map(listing);
    // Unlisted keys share one child, so that a map with many keys costs no more than a map with one.
    const name = listed.some((schemas) => schemas.length > 0) ? `.${key}` : "*";
    return this.#child(`${variants.map((variant) => this.variants.indexOf(variant))}${name}`, () =>
      variants.map(({ parts }, i) => (listed[i]?.length ? listed[i] : parts.flatMap(unlisted))),
    );
  }

  item(index: number): Position {
    const arrays = this.variants.filter(({ type }) => type === "array");
    const positions = ({ prefixItems, items }: JsonObject): Json[] => listOr(prefixItems ?? items);
    const itemOf = (part: JsonObject): Json[] => {
      const schema = positions(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items);
      return schema === undefined ? [] : [schema];
    };
    const isListed = arrays.some(({ parts }) => parts.some((part) => index < positions(part).length));
    return this.#child(isListed ? `[${index}]` : "[]", () => arrays.map(({ parts }) => parts.flatMap(itemOf)));
  }

  /** Applies `change` to the items or properties of a value. If it changes none, the value itself is returned. */
  mapChildren(value: unknown, change: (child: unknown, position: Position, key: string) => unknown): unknown {
    if (this.variants.length === 0) return value;
    if (Array.isArray(value)) {
      const items = value.map((item: unknown, index) => change(item, this.item(index), String(index)));
      return items.every((item, index) => Object.is(item, value[index])) ? value : items;
    }
    if (!isPlainObject(value)) return value;
    const variants = this.variantsFor(value);
    const entries = Object.entries(value).map(
      ([key, item]) => [key, change(item, this.property(key, variants), key)] as const,
    );
    return entries.every(([key, item]) => Object.is(item, value[key])) ? value : Object.fromEntries(entries);
  }

  #child(name: string, alternatives: () => Json[][]): Position {
    const child = this.#children.get(name) ?? new Position(this.#expander, alternatives());
    this.#children.set(name, child);
    return child;
  }
}

export function requiredKeys(variant: Variant): string[] {
  return allOf(variant, "required").flatMap((keys) => listOr(keys).map(String));
}

/** A `Blob` or a `Date` is sent in a way of its own, which a copy of its properties would lose. */
export function isPlainObject(value: unknown): value is JsonObject {
  return (
    isJsonObject(value) &&
    Object.prototype.toString.call(value) === "[object Object]" &&
    typeof value.toJSON !== "function"
  );
}
