import type { ErrorObject } from "ajv";
import type { Json, JsonObject, JsonSchema } from "../../model/json.js";
import { mapSchemas } from "../map-schemas.js";
import { escapeKey } from "../pointer-keys.js";
import { validatorOf } from "./validator.js";

/** Returns the arguments to send, or a description of what is wrong with them. */
export type ArgumentCheck = (input: JsonObject) => { input: JsonObject } | { problems: string };

const ERRORS_SHOWN = 6;

/** If the schema cannot be compiled, the check accepts everything and leaves validation to the tool. */
export function argumentCheck(schema: JsonSchema): ArgumentCheck {
  const validate = validatorOf(mapSchemas(schema, relax), { allErrors: true, ownProperties: true });
  if (!validate) return (input) => ({ input });
  return (given) => {
    if (validate(given)) return { input: given };
    const input = withTextsParsed(given, validate.errors ?? []);
    return validate(input) ? { input } : { problems: describe(validate.errors ?? []) };
  };
}

/** Relaxes the schema where real servers commonly declare something stricter than they mean. */
function relax({ $async: _async, nullable, ...schema }: JsonObject): JsonObject {
  // Generators close a free-form payload by mistake, and give `default: null` to a type without null.
  const listsNothing = Object.keys(schema.properties ?? schema.patternProperties ?? {}).length === 0;
  // If no key is really allowed, `additionalProperties` is the one to keep, because its error names the key.
  if (schema.additionalProperties === false && listsNothing)
    delete schema[schema.maxProperties === 0 ? "maxProperties" : "additionalProperties"];
  if ((nullable === true || schema.default === null) && typeof schema.type === "string" && schema.type !== "null")
    schema.type = [schema.type, "null"];
  // Real schemas use `oneOf` with overlapping branches when they mean `anyOf`.
  const { oneOf, ...rest } = schema;
  return Array.isArray(oneOf) && !rest.anyOf ? { ...rest, anyOf: oneOf } : schema;
}

/** Some hosts send objects and arrays as JSON text. A string is parsed only where the schema asked for one of those. */
function withTextsParsed(input: JsonObject, errors: readonly ErrorObject[]): JsonObject {
  const wanted = new Set(
    errors.flatMap(({ keyword, params, instancePath }) =>
      keyword === "type" && /object|array/.test(String(params.type)) ? instancePath : [],
    ),
  );
  const parsed = (key: string, value: Json): Json => {
    if (typeof value !== "string" || !wanted.has(`/${escapeKey(key)}`) || !/^\s*[[{]/.test(value)) return value;
    try {
      return JSON.parse(value) as Json;
    } catch {
      return value;
    }
  };
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, parsed(key, value)]));
}

function describe(errors: readonly ErrorObject[]): string {
  const lines = errors.slice(0, 100).map(({ instancePath, message, params }) => {
    const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
    return `${instancePath.slice(1).replaceAll("/", ".") || "the input"} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail).slice(0, 300)}`}`;
  });
  return [...new Set(lines)].slice(0, ERRORS_SHOWN).join("; ");
}
