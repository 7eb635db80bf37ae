import { ts } from "ts-morph";
import { isJsonObject, listOr, objectOr, type Json, type JsonObject } from "../../model/json.js";
import type { AppCode } from "./app-code.js";
import { walk } from "./syntax.js";

const MAX_DEPTH = 40;
const MAX_PARTS = 5_000;
const BUILDERS = /^(zod|@sinclair\/typebox|typebox|@fastify\/type-provider-typebox)\b/;
const PRIMITIVES = /^(string|number|integer|boolean|null)$/;
const FORMATS: Record<string, string> = {
  email: "email",
  url: "uri",
  uuid: "uuid",
  datetime: "date-time",
  date: "date-time",
};
/** A temporary mark on an optional property. The enclosing object turns the marks into its `required` list. */
const OPTIONAL = "x-optional";

/** Reads JSON Schema literals, and Zod's and TypeBox's builders, from their text. What cannot be read is unknown. */
export class DeclaredSchemas {
  readonly #code: AppCode;
  /** The schemas registered with Fastify's `addSchema`, keyed by `$id`. */
  readonly #added = new Map<string, ts.Node>();
  #parts = 0;

  constructor(code: AppCode) {
    this.#code = code;
    for (const file of code.graph.files) {
      walk(file, (node) => {
        const [schema] =
          ts.isCallExpression(node) && node.expression.getText().endsWith(".addSchema") ? node.arguments : [];
        if (schema) this.#added.set(String(code.constant(code.property(schema, "$id"))), schema);
      });
    }
  }

  /** Returns undefined if the node is not a schema that can be read. */
  read(node: ts.Node | undefined): JsonObject | undefined {
    this.#parts = 0;
    const value = node && this.#value(node, []);
    return isJsonObject(value) ? withoutMark(value) : undefined;
  }

  /** Whether the node is a call of a Zod or TypeBox builder. */
  isBuilt(start: ts.Node): boolean {
    const node = this.#code.origin(start);
    if (!ts.isCallExpression(node)) return false;
    const callee = node.expression;
    return (
      BUILDERS.test(this.#code.packageOf(callee) ?? "") ||
      (ts.isPropertyAccessExpression(callee) && this.isBuilt(callee.expression))
    );
  }

  #value(start: ts.Node, outer: readonly ts.Node[]): Json | undefined {
    const node = this.#code.origin(start);
    if (outer.includes(node) || outer.length > MAX_DEPTH || ++this.#parts > MAX_PARTS) return {};
    const inner = (part: ts.Node): Json | undefined => this.#value(part, [...outer, node]);
    if (ts.isArrayLiteralExpression(node)) return node.elements.map((item) => inner(item) ?? {});
    if (ts.isCallExpression(node)) return this.isBuilt(node) ? this.#built(node, inner) : undefined;
    if (!ts.isObjectLiteralExpression(node)) return this.#code.constant(node);
    const {
      $ref,
      $id: _,
      ...rest
    } = Object.fromEntries(this.#code.entries(node).map(([key, item]) => [key, inner(item) ?? {}]));
    if (typeof $ref !== "string") return rest;
    const [id = "", pointer = ""] = $ref.split("#");
    const target = this.#added.get(id);
    const found = pointer
      .split("/")
      .slice(1)
      .reduce((own, step) => (isJsonObject(own) ? own[step] : undefined), target && inner(target));
    return { ...(isJsonObject(found) && found), ...rest };
  }

  #built(
    { expression: callee, arguments: given }: ts.CallExpression,
    inner: (node: ts.Node) => Json | undefined,
  ): JsonObject {
    const name = (ts.isPropertyAccessExpression(callee) ? callee.name : callee).getText().toLowerCase();
    const [first, second] = given.map(inner);

    if (ts.isPropertyAccessExpression(callee) && this.isBuilt(callee.expression))
      return refined(objectOr(inner(callee.expression)), name, first);
    // TypeBox takes keywords as its last argument. Zod takes messages there.
    const keywords = (value: Json | undefined): JsonObject =>
      /typebox/.test(this.#code.packageOf(callee) ?? "") ? objectOr(value) : {};
    const members = Array.isArray(first) ? first : listOr(second);
    if (PRIMITIVES.test(name) || name === "int") return { type: name === "int" ? "integer" : name, ...keywords(first) };
    if (FORMATS[name]) return { type: "string", format: FORMATS[name] };
    if (/^(strict|loose)?object$/.test(name)) return { ...objectWith(objectOr(first)), ...keywords(second) };
    if (name === "array") return { type: "array", items: withoutMark(objectOr(first)), ...keywords(second) };
    if (name === "record") return { type: "object", additionalProperties: second ?? first ?? {} };
    if (name === "literal") return first === undefined ? {} : { enum: [first] };
    if (name === "enum" && members.length > 0) return { enum: members };
    if (name.endsWith("union") && members.length > 0) return { anyOf: members };
    return /^(optional|nullable|partial|readonly)$/.test(name) ? refined(objectOr(first), name, undefined) : {};
  }
}

function withoutMark({ [OPTIONAL]: _mark, ...schema }: JsonObject): JsonObject {
  return schema;
}

function objectWith(fields: JsonObject): JsonObject {
  const entries = Object.entries(fields).map(([key, value]) => [key, objectOr(value)] as const);
  const required = entries.flatMap(([key, value]) => (value[OPTIONAL] ? [] : key));
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, value]) => [key, withoutMark(value)])),
    required,
  };
}

/** Applies one of Zod's chained methods to a schema. A method that is not known here changes nothing. */
function refined(schema: JsonObject, method: string, argument: Json | undefined): JsonObject {
  const { properties, required = [], type } = schema;
  const own = Object.entries(objectOr(properties));
  const fields = Object.fromEntries(
    own.map(([key, value]) => [key, { ...(value as JsonObject), [OPTIONAL]: !(required as Json[]).includes(key) }]),
  );
  const given = objectOr(argument);
  const bound = (side: string): JsonObject =>
    typeof argument === "number"
      ? { [side + (type === "string" ? "Length" : type === "array" ? "Items" : "imum")]: argument }
      : {};
  const only = (isKept: boolean): JsonObject =>
    objectWith(Object.fromEntries(Object.entries(fields).filter(([key]) => key in given === isKept)));
  const nullable = { anyOf: [withoutMark(schema), { type: "null" }] };
  const changes: Record<string, () => JsonObject> = {
    optional: () => ({ ...schema, [OPTIONAL]: true }),
    nullable: () => ({ ...nullable, [OPTIONAL]: schema[OPTIONAL] ?? false }),
    nullish: () => ({ ...nullable, [OPTIONAL]: true }),
    default: () => ({ ...schema, ...(argument !== undefined && { default: argument }), [OPTIONAL]: true }),
    describe: () => ({ ...schema, ...(typeof argument === "string" && { description: argument }) }),
    int: () => ({ ...schema, type: "integer" }),
    min: () => ({ ...schema, ...bound("min") }),
    max: () => ({ ...schema, ...bound("max") }),
    array: () => ({ type: "array", items: withoutMark(schema) }),
    or: () => ({ anyOf: [withoutMark(schema), given] }),
    partial: () => ({ ...schema, required: [] }),
    extend: () => objectWith({ ...fields, ...given }),
    merge: () => ({ allOf: [schema, given] }),
    pick: () => only(true),
    omit: () => only(false),
    passthrough: () => ({ ...schema, additionalProperties: true }),
  };
  return Object.hasOwn(changes, method)
    ? (changes[method]?.() ?? schema)
    : FORMATS[method]
      ? { ...schema, format: FORMATS[method] }
      : schema;
}
