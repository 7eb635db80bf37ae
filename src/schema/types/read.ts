import { isJsonObject, type Json, type JsonObject } from "../../model/json.js";
import { intersect, intersectAll, unite } from "./combine.js";
import { declaredTypes, impliedTypes, keywordsOf, typeOfValue, type JsonType, type Keywords } from "../keywords.js";
import { markOf } from "../marks.js";
import { mergeNotes, notesOf, notesOfBranches, withNotes } from "./notes.js";
import { NEVER, UNKNOWN, type Shape } from "./type-node.js";
import { arrayShape, objectShape, valueShape } from "./structures.js";

/** The document that a schema stands in. */
export interface Context {
  isOutput: boolean;
  /** The shape behind the `$ref` of a schema. */
  follow(schema: JsonObject, ref: string): Shape;
  /** A reference in place of a subschema that has a name, because something else points at it. */
  named(schema: JsonObject): Shape | undefined;
  complain(fault: string): void;
}

/** Given to a branch of `allOf`, `anyOf` or `oneOf`, which describes the same value as the schema around it. */
interface Around {
  types: JsonType[] | undefined;
}

/** Builds a shape from known keywords only. What a type cannot express makes it wider, never narrower. */
export function readSchema(schema: Json, context: Context, around?: Around): Shape {
  if (typeof schema === "boolean") return schema ? UNKNOWN : NEVER;
  if (!isJsonObject(schema)) {
    context.complain("has a value that is no schema where one belongs, which is typed as unknown");
    return UNKNOWN;
  }
  const mark = markOf(schema);
  const strict: Shape = mark ? { kind: mark } : readKeywords(schema, context, around);
  // OpenAPI 3.0's keyword, which servers made from such documents pass on.
  const shape = schema.nullable === true ? unite([strict, { kind: "null" }]) : strict;
  return withNotes(shape, mergeNotes([notesOf(schema, shape), strict.notes]));
}

function readKeywords(schema: JsonObject, context: Context, around: Around | undefined): Shape {
  if (schema.not === true || (isJsonObject(schema.not) && Object.keys(schema.not).length === 0)) return NEVER;
  const keywords = keywordsOf(schema, context.complain);
  const implied = impliedTypes(keywords);
  const declared = declaredTypes(keywords);
  const stated = declared?.filter((type) => around?.types?.includes(type) ?? true) ?? around?.types;
  const types = stated ?? implied;

  const branch = (value: Json): Shape => readSchema(value, context, { types });
  const parts = (keywords.allOf ?? []).map(branch);
  if (keywords.$ref !== undefined) parts.unshift(context.follow(schema, keywords.$ref));
  for (const choices of [keywords.anyOf, keywords.oneOf]) {
    const branches = choices?.map(branch);
    if (branches) parts.push(withNotes(unite(branches), notesOfBranches(branches)));
  }

  const values = keywords.const === undefined ? keywords.enum : [keywords.const];
  if (values) return intersect(valuesShape(values, stated), intersectAll(parts));
  // The branches were told of the types, so a bare `type` beside them has nothing to add.
  const isBare = !implied && schema.if === undefined && keywords.unevaluatedProperties === undefined;
  if (!types || (isBare && parts.some(({ kind }) => kind !== "unknown"))) return intersectAll(parts);
  const isPartial = around !== undefined || parts.length > 0;
  const own = types.map((type) => typeShape(type, schema, keywords, context, isPartial));
  return intersectAll([withNotes(unite(own), mergeNotes(own.map(({ notes }) => notes))), ...parts]);
}

function typeShape(
  type: JsonType,
  schema: JsonObject,
  keywords: Keywords,
  context: Context,
  isPartial: boolean,
): Shape {
  if (type !== "object" && type !== "array") return { kind: type };
  const read = (value: Json): Shape => (isJsonObject(value) && context.named(value)) || readSchema(value, context);
  if (type === "array") return arrayShape(keywords, read);
  return objectShape(schema, keywords, { isOutput: context.isOutput, isPartial }, read);
}

/** Where `type` rules out every value, it is the likelier mistake. */
function valuesShape(values: Json[], types: JsonType[] | undefined): Shape {
  const fitting = values.filter((value) => types?.includes(typeOfValue(value)));
  return unite((fitting.length > 0 ? fitting : values).map(valueShape));
}
