import { isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { declaredTypes, keywordsOf, typeOfValue, type JsonType } from "../keywords.js";
import type { View } from "../openapi-dialect.js";
import { scalarAs } from "./scalars.js";

const REGEX_LITERAL = /^\/(.+)\/([dgimsuvy]{0,4})$/s;

/**
 * Corrects the keywords of one schema object that cannot mean what they say. Generated types, both checks and the
 * schemas that `serve` lists all read a schema through this function, so they agree.
 */
export function intendedKeywords(schema: JsonObject, view: View | undefined): JsonObject {
  const typed = hasItemEnum(schema) ? withEnumOnItems(schema) : withValuesOfItsType(schema);
  const shown = view ? withoutHiddenRequired(typed, view) : typed;
  const pattern = typeof shown.pattern === "string" && barePattern(shown.pattern);
  return pattern && pattern !== shown.pattern ? { ...shown, pattern } : shown;
}

/** Whether an array lists values that can only be meant for its items. */
export function hasItemEnum({ type, items, enum: values }: JsonObject): boolean {
  if (!Array.isArray(values) || values.some(Array.isArray) || values.every((value) => value === null)) return false;
  const types = [type].flat().filter((name) => name !== "null");
  return types.length === 1 && types[0] === "array" && !Array.isArray(items);
}

function withEnumOnItems({ enum: values, ...schema }: JsonObject): JsonObject {
  return { ...schema, items: { enum: listOr(values).filter((value) => value !== null), ...objectOr(schema.items) } };
}

/** Adds `1` to `{ type: "integer", enum: ["1"] }`. If no value has the type, either may be the mistake, so both pass. */
function withValuesOfItsType(schema: JsonObject): JsonObject {
  if (schema.type === undefined) return schema;
  const own = valuesOf(schema);
  const values = own ?? valuesOfBranches(schema);
  const types = values && declaredTypes(keywordsOf(schema, () => {}));
  if (!values || !types) return schema;
  const strays = values.filter((value) => value !== null && !types.includes(typeOfValue(value)));
  if (strays.length === 0) return schema;
  const isTypeInDoubt = !own || strays.length === values.filter((value) => value !== null).length;
  const added: JsonType[] = isTypeInDoubt ? strays.map(typeOfValue) : [];
  const type = added.length > 0 ? [...new Set([schema.type, added].flat())] : schema.type;
  if (!own) return { ...schema, type };
  const converted = values.map((value) => (strays.includes(value) ? (scalarAs(value, types) ?? value) : value));
  const { const: _const, ...rest } = schema;
  return { ...rest, type, enum: [...new Set(isTypeInDoubt ? [...converted, ...values] : converted)] };
}

function valuesOf(schema: Json): Json[] | undefined {
  if (!isJsonObject(schema)) return undefined;
  return schema.const === undefined ? (Array.isArray(schema.enum) ? schema.enum : undefined) : [schema.const];
}

/** An enum whose values have descriptions is written as one branch for each value. */
function valuesOfBranches({ anyOf, oneOf }: JsonObject): Json[] | undefined {
  const lists = listOr(anyOf ?? oneOf).map((branch) => (objectOr(branch).type ? undefined : valuesOf(branch)));
  return lists.length > 0 && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** A `readOnly` property is required only in a response, and a `writeOnly` one only in a request. */
function withoutHiddenRequired(schema: JsonObject, view: View): JsonObject {
  const { properties, required } = schema;
  if (!Array.isArray(required) || !isJsonObject(properties)) return schema;
  const flag = view === "request" ? "readOnly" : "writeOnly";
  const kept = required.filter((key) => objectOr(properties[String(key)])[flag] !== true);
  return kept.length === required.length ? schema : { ...schema, required: kept };
}

/** Turns `/^a+$/i` into `(?i)^a+$`. A pattern for a path, such as `/users/.+/`, keeps its slashes. */
function barePattern(pattern: string): string {
  const [, body, flags = ""] = REGEX_LITERAL.exec(pattern) ?? [];
  if (body === undefined) return pattern;
  const isAnchored = body.startsWith("^") || body.endsWith("$");
  const isLikePath = /(?<!\\)\//.test(body) || (!flags && /^[\w.-]+$/.test(body));
  if (!isAnchored && isLikePath) return pattern;
  const inline = flags.replace(/[^ims]/g, "");
  return inline ? `(?${inline})${body}` : body;
}
