import { Ajv2020, type ErrorObject, type Options, type ValidateFunction } from "ajv/dist/2020.js";
import { holdsValue, isJsonObject, mapSorted, mapValues, nestsDeeperThan, type JsonSchema } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import { isMultipleOf } from "../intended/scalars.js";
import type { View } from "../openapi-dialect.js";
import { isPlainObject } from "../position.js";
import { checkedSchema } from "./checked-schema.js";

export type Problem = Pick<ErrorObject, "instancePath" | "message" | "params">;

export interface Validator {
  /** The schema that values are checked against, with the author's mistakes corrected. */
  schema: JsonSchema;
  problemsOf(value: unknown): Problem[];
}

type Matcher = (text: string) => boolean;

/** It is passed in, so that a schema without patterns does not load the engine. */
export type PatternCompiler = (pattern: string) => Matcher | undefined;

const LENIENT: Options = { strict: false, meta: false, validateSchema: false, validateFormats: false, logger: false };

/** From each array or object that {@link rounded} made to the one that holds the exact integers. */
const originals = new WeakMap<object, object>();

/** Returns undefined if the schema cannot be compiled at all, such as when it nests too deeply. */
export function validatorOf(written: JsonSchema, view: View, compilePattern: PatternCompiler): Validator | undefined {
  const matchers = new Map<string, Matcher | undefined>();
  const matcherOf = (pattern: string): Matcher | undefined => {
    if (!matchers.has(pattern)) matchers.set(pattern, compilePattern(pattern));
    return matchers.get(pattern);
  };
  try {
    const schema = checkedSchema(written, view, (pattern) => matcherOf(pattern) !== undefined);
    const validate = ajvWith(matcherOf, { allErrors: view === "request" }).compile(schema);
    return { schema, problemsOf: (value) => problemsOf(value, validate) };
  } catch {
    return undefined;
  }
}

function problemsOf(value: unknown, validate: ValidateFunction): Problem[] {
  try {
    return validate(holdsValue(value, isLargeInteger) ? rounded(value) : value) ? [] : (validate.errors ?? []);
  } catch {
    // A schema that refers only to itself overflows the stack too, which does not mean that the value is wrong.
    if (!nestsDeeperThan(value, LIMITS.schemaDepth)) return [];
    return [{ instancePath: "", message: "nests too deeply to be checked", params: {} }];
  }
}

function ajvWith(matcherOf: PatternCompiler, options: Options): Ajv2020 {
  // Ajv tells patterns apart by their text, and reads `code` only when it writes a validator to a file.
  const regExp = Object.assign(
    (pattern: string) => ({ test: matcherOf(pattern) ?? (() => true), toString: () => pattern }),
    { code: "compilePattern" },
  );
  return new Ajv2020({ ...LENIENT, ...options, ownProperties: true, code: { regExp } })
    .removeKeyword("multipleOf")
    .addKeyword({
      keyword: "multipleOf",
      type: "number",
      errors: false,
      error: { message: ({ schema }) => `must be multiple of ${String(schema)}` },
      validate(step: number, value: number, _schema, place): boolean {
        const original = place && originals.get(place.parentData);
        return isMultipleOf(
          original ? (Reflect.get(original, place.parentDataProperty) as number | bigint) : value,
          step,
        );
      },
    })
    .removeKeyword("uniqueItems")
    .addKeyword({
      keyword: "uniqueItems",
      type: "array",
      errors: false,
      error: { message: "must NOT have duplicate items" },
      validate: (_isOn: boolean, items: unknown[]): boolean =>
        new Set(((originals.get(items) ?? items) as unknown[]).map(identityOf)).size === items.length,
    });
}

function identityOf(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === "bigint") return { bigint: String(item) };
    return isJsonObject(item) ? mapSorted(item, (inner) => inner) : item;
  });
}

function isLargeInteger(value: unknown): boolean {
  return typeof value === "bigint" && !Number.isSafeInteger(Number(value));
}

/**
 * Copies a value with a double in place of each large `bigint`, which Ajv does not know. The schema's bounds and listed
 * values were rounded in the same way when it was parsed, so comparing the doubles never refuses a good value.
 */
function rounded(value: unknown): unknown {
  if (isLargeInteger(value)) return Number(value);
  if (!Array.isArray(value) && !isPlainObject(value)) return value;
  const copy = Array.isArray(value) ? value.map(rounded) : mapValues(value, rounded);
  originals.set(copy, value);
  return copy;
}
