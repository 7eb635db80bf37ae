import { isJsonObject, type Json, type JsonSchema } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import { tighterRules } from "./bounds.js";
import { allOf, definitionOf, isSame, typeWords, type Expander, type Expansion, type Variant } from "./variants.js";

/** One way in which values of the first schema do not fit the second, or a difference in description or default. */
export interface Gap {
  kind: "type" | "values" | "rule" | "required" | "unlisted" | "unsure" | "description" | "default";
  /** The keys that lead here from the root. `[]` stands for an array item and `*` for a record's value. */
  path: string[];
  /** The innermost shared definition along `path`, and how many of the last steps lie inside it. */
  definition?: { name: string; steps: number };
  /** What the first and the second schema have at this place, as text for the report. */
  from?: string;
  to?: string;
}

const MOST_GAPS = 100;
const MOST_VALUES_SHOWN = 6;

/** Finds where values of one server's schemas would not fit another's. In doubt, it reports an "unsure" gap. */
export class Comparer {
  readonly #from: Expander;
  readonly #to: Expander;
  readonly #ids = new Map<Json, number>();
  readonly #known = new Map<string, Gap[]>();
  /** The pairs being compared. The value is true once a recursive reference has assumed that the pair has no gaps. */
  readonly #open = new Map<string, boolean>();
  readonly #cachedKeys: string[] = [];

  readonly #isAlike = (own: Json, other: Json): boolean => this.#from.fingerprint(own) === this.#to.fingerprint(other);

  constructor(from: Expander, to: Expander) {
    this.#from = from;
    this.#to = to;
  }

  gaps(from: JsonSchema, to: JsonSchema): Gap[] {
    this.#from.enter(from);
    this.#to.enter(to);
    return this.#compare([from], [to]);
  }

  #compare(from: Json[], to: Json[]): Gap[] {
    const [a, b] = [this.#from.expand(from), this.#to.expand(to)];
    if (a.isCut || b.isCut || this.#open.size > LIMITS.schemaDepth)
      return this.#isAlike(from, to) ? [] : [{ kind: "unsure", path: [] }];
    if (typeWords(b) === "unknown" && b.variants.every(({ parts }) => parts.length === 0)) return [];
    const worded = (["description", "default"] as const).flatMap((kind): Gap[] => {
      const [own, other] = [a, b].map((side) => JSON.stringify(wordingOf(side, kind)));
      return own === other ? [] : [{ kind, path: [], from: own, to: other }];
    });
    const inner = a.variants.flatMap((variant) => this.#gapsToClosest(variant, a, b));
    const gaps = [...worded, ...inner, ...overlap(b, inner, () => this.#isAlike(from, to))];
    const distinct = new Map(gaps.map((gap) => [`${gap.kind} ${gap.path.join("\0")} ${gap.from} ${gap.to}`, gap]));
    // The list is truncated, so the most important gaps are sorted first.
    const rankOf = (gap: Gap): number => (isWording(gap) ? 2 : Number(gap.kind === "unlisted"));
    return [...distinct.values()].sort((x, y) => rankOf(x) - rankOf(y)).slice(0, MOST_GAPS);
  }

  /** Returns the gaps between this variant and the variant of `b` that is closest to it. */
  #gapsToClosest(variant: Variant, a: Expansion, b: Expansion): Gap[] {
    const isWhole = variant.type === "integer" || variant.values?.every(Number.isInteger);
    const candidates = b.variants.filter(
      ({ type }) =>
        type === variant.type || (type === "number" && variant.type === "integer") || (type === "integer" && isWhole),
    );
    if (candidates.length === 0) return [{ kind: "type", path: [], from: typeWords(a), to: typeWords(b) }];
    const takes = ({ values }: Variant, value: Json): boolean => values?.some((one) => isSame(one, value)) ?? true;
    const lost = variant.values?.filter((value) => !candidates.some((candidate) => takes(candidate, value)));
    if (lost?.length) return [{ kind: "values", path: [], from: listOf(lost) }];
    const groups = variant.values?.map((value) => candidates.filter((candidate) => takes(candidate, value))) ?? [
      candidates.filter(({ values }) => !values),
    ];
    if (groups[0]?.length === 0)
      return [{ kind: "values", path: [], to: listOf(candidates.flatMap(({ values }) => values ?? [])) }];
    const name = definitionOf(variant);
    return groups.flatMap((group) => {
      const sameName = group.filter((candidate) => name !== undefined && definitionOf(candidate) === name);
      let best: Gap[] | undefined;
      for (const candidate of sameName.length > 0 ? sameName : group) {
        const gaps = best?.length === 0 ? best : this.#compareVariants(variant, candidate);
        if (!best || distance(gaps) < distance(best)) best = gaps;
      }
      return (best ?? []).map((gap) =>
        name && !gap.definition && gap.path.length > 0 ? { ...gap, definition: { name, steps: gap.path.length } } : gap,
      );
    });
  }

  /** Compares two variants once and caches the result. A pair that is met again within itself counts as equal. */
  #compareVariants(a: Variant, b: Variant): Gap[] {
    const idOf = (part: Json): number => this.#ids.get(part) ?? this.#ids.set(part, this.#ids.size).size - 1;
    // Bare references are left out of the key, so that all uses of a definition share one cached result.
    const key = [a, b].map(({ type, parts }) => type + parts.filter((part) => !isBareReference(part)).map(idOf)).join();
    const known = this.#known.get(key);
    if (known) return known;
    if (this.#open.has(key)) {
      this.#open.set(key, true);
      return [];
    }
    const mark = this.#cachedKeys.length;
    this.#open.set(key, false);
    const gaps = [
      ...tighterRules(a, b, this.#isAlike).map((to): Gap => ({ kind: "rule", path: [], to })),
      ...(a.type === "object" ? this.#objectGaps(a, b) : a.type === "array" ? this.#arrayGaps(a, b) : []),
    ];
    // Results that were cached on the assumption that this pair has no gaps are wrong, so they are dropped.
    if (this.#open.get(key) && gaps.length > 0)
      for (const other of this.#cachedKeys.splice(mark)) this.#known.delete(other);
    this.#open.delete(key);
    this.#known.set(key, gaps);
    this.#cachedKeys.push(key);
    return gaps;
  }

  #objectGaps(a: Variant, b: Variant): Gap[] {
    const [own, other] = [propertiesOf(a), propertiesOf(b)];
    const [ownRest, otherRest] = [allOf(a, "additionalProperties"), allOf(b, "additionalProperties")];
    const required = allOf(a, "required").flat();
    const gaps = allOf(b, "required")
      .flat()
      .flatMap((key): Gap[] => (required.includes(key) ? [] : [{ kind: "required", path: [String(key)] }]));
    for (const [key, schemas] of own) {
      const counterpart = other.get(key);
      if (counterpart) gaps.push(...under(key, this.#compare(schemas, counterpart)));
      else gaps.push({ kind: "unlisted", path: [key] });
    }
    // As in the generated types, listed properties close an object unless the schema opens it.
    const isOpen = ownRest.length > 0 ? !ownRest.includes(false) : allOf(a, "properties").length === 0;
    if (isOpen) gaps.push(...under("*", this.#compare(ownRest, otherRest)));
    const [ownPatterns, otherPatterns] = [allOf(a, "patternProperties"), allOf(b, "patternProperties")];
    if (ownPatterns.length > 0 && otherPatterns.length === 0) gaps.push(...under("*", this.#compare([], otherRest)));
    // A tool without arguments can safely gain one, but a nested free-form object may already have used that key.
    const isFreeForm = own.size === 0 && this.#open.size > 1;
    if (isOpen && (isFreeForm || ownRest.some((rest) => isJsonObject(rest) && Object.keys(rest).length > 0)))
      for (const [key, schemas] of other) if (!own.has(key)) gaps.push(...under(key, this.#compare(ownRest, schemas)));
    return gaps;
  }

  #arrayGaps(a: Variant, b: Variant): Gap[] {
    const length = Math.max(0, ...[a, b].flatMap(({ parts }) => parts.map((part) => tupleOf(part).length)));
    const itemAt = ({ parts }: Variant, at: number): Json[] =>
      parts.map((part) => tupleOf(part)[at] ?? (Array.isArray(part.items) ? part.additionalItems : part.items) ?? true);
    return Array.from({ length: length + 1 }, (_, at) =>
      under(at < length ? `[${at}]` : "[]", this.#compare(itemAt(a, at), itemAt(b, at))),
    ).flat();
  }
}

/** Returns the description or default that an agent would see for a value, across all of its variants. */
function wordingOf({ variants }: Expansion, kind: "description" | "default"): Json | undefined {
  if (kind === "default") return variants.flatMap((variant) => allOf(variant, kind))[0];
  const texts = variants.flatMap((variant) => [
    allOf(variant, "deprecated").includes(true) && "Deprecated.",
    allOf(variant, kind)[0] ?? allOf(variant, "title")[0],
  ]);
  return [...new Set(texts.filter(Boolean))].join(" ");
}

function isWording({ kind }: Gap): boolean {
  return kind === "description" || kind === "default";
}

/** Scores how different two variants are. Direct keys weigh most, above all one with other values (a discriminator). */
function distance(gaps: readonly Gap[]): number {
  const weightOf = (gap: Gap): number =>
    isWording(gap) ? 0.001 : gap.path.length > 1 ? 0.01 : gap.kind === "values" ? 3 : 1;
  return gaps.reduce((sum, gap) => sum + weightOf(gap), 0);
}

/** `oneOf` rejects a value that fits two branches, so a change to branches of one type may narrow the schema. */
function overlap(b: Expansion, found: readonly Gap[], isAlike: () => boolean): Gap[] {
  const exclusive = ({ variants }: Expansion): Json[] => [
    ...new Set(variants.flatMap((variant) => allOf(variant, "oneOf"))),
  ];
  const kinds = b.variants.map(({ type }) => (type === "integer" ? "number" : type));
  const mayOverlap = exclusive(b).length > 0 && new Set(kinds).size < kinds.length;
  return mayOverlap && found.every(isWording) && !isAlike() ? [{ kind: "unsure", path: [] }] : [];
}

function isBareReference(part: object): boolean {
  return "$ref" in part && Object.keys(part).every((key) => key === "$ref" || key === "description");
}

function propertiesOf(variant: Variant): Map<string, Json[]> {
  const properties = new Map<string, Json[]>();
  for (const [key, schema] of allOf(variant, "properties")
    .filter(isJsonObject)
    .flatMap((own) => Object.entries(own)))
    properties.set(key, [...(properties.get(key) ?? []), schema]);
  for (const key of allOf(variant, "required").flat())
    if (typeof key === "string" && !properties.has(key)) properties.set(key, allOf(variant, "additionalProperties"));
  return properties;
}

function tupleOf({ prefixItems, items }: Record<string, Json>): Json[] {
  return [prefixItems, items].find((list) => Array.isArray(list)) ?? [];
}

function under(step: string, gaps: readonly Gap[]): Gap[] {
  return gaps.map((gap) => ({ ...gap, path: [step, ...gap.path] }));
}

function listOf(values: readonly Json[]): string {
  const shown = values.slice(0, MOST_VALUES_SHOWN).map((value) => JSON.stringify(value));
  return [...shown, ...(values.length > shown.length ? [`${values.length - shown.length} more`] : [])].join(", ");
}
