import { objectOr, type Json } from "../../model/json.js";
import { allOf, type Variant } from "./variants.js";

const LOWER = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const NUMBER = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"];
const ANY_TYPE = ["not", "if", "then", "else"];
const RULES: Record<string, string[]> = {
  number: NUMBER,
  integer: NUMBER,
  string: ["minLength", "maxLength", "pattern", "format"],
  array: ["minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems"],
  object: [
    "minProperties",
    "maxProperties",
    "propertyNames",
    "patternProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
  ],
};

type Alike = (own: Json, other: Json) => boolean;

/** Lists the rules of `to`, such as `maxLength 20`, that a value of `from` may break. Non-numeric rules must match. */
export function tighterRules(from: Variant, to: Variant, isAlike: Alike): string[] {
  return [...(RULES[to.type] ?? []), ...ANY_TYPE].flatMap((keyword) =>
    allOf(to, keyword)
      .filter((rule) => !isKept(from, keyword, rule, isAlike))
      .map((rule) => (typeof rule === "object" || rule === true ? keyword : `${keyword} ${rule}`)),
  );
}

function isKept(from: Variant, keyword: string, rule: Json, isAlike: Alike): boolean {
  if ((keyword === "uniqueItems" && rule === false) || (/^min[A-Z]/.test(keyword) && rule === 0)) return true;
  if (keyword === "maxProperties" && rule === 0 && admitsNoKey(from)) return true;
  const isAtLeastAsTight = (own: Json): boolean => {
    if (typeof own !== "number" || typeof rule !== "number") return isAlike(own, rule);
    if (keyword === "multipleOf") return own % rule === 0;
    return LOWER.includes(keyword) ? own >= rule : UPPER.includes(keyword) ? own <= rule : own === rule;
  };
  const exclusive = /^m..imum$/.test(keyword) ? allOf(from, `exclusiveM${keyword.slice(1)}`) : [];
  if ([...allOf(from, keyword), ...exclusive].some(isAtLeastAsTight)) return true;
  // With `enum` or `const`, the rule also holds if every listed value satisfies it.
  const sizeOf = (value: Json): Json => (typeof value === "string" ? [...value].length : value);
  return /^m..(imum|Length)$/.test(keyword) && (from.values?.map(sizeOf).every(isAtLeastAsTight) ?? false);
}

function admitsNoKey(variant: Variant): boolean {
  const listed = [...allOf(variant, "properties"), ...allOf(variant, "patternProperties")];
  return (
    allOf(variant, "additionalProperties").includes(false) &&
    listed.every((map) => Object.keys(objectOr(map)).length === 0)
  );
}
