import { isJsonObject, listOr, type Json, type JsonObject } from "../../model/json.js";
import { intersect, intersectAll, unite } from "./combine.js";
import { declaredTypes, impliedTypes, keywordsOf, typeOfValue, type JsonType } from "../keywords.js";
import { hasItemEnum, intendedKeywords } from "../intended/keywords.js";
import { markOf } from "../marks.js";
import { mergeNotes, notesOf, notesOfBranches, withNotes } from "./notes.js";
import { NEVER, UNKNOWN, type TypeNode } from "./type-node.js";
import { arrayNode, objectNode, valueNode } from "./structures.js";

/** What reading a subschema needs to know about the document that contains it. */
export interface Context {
  isOutput: boolean;
  /** Resolves the `$ref` of a schema to a type. */
  follow(schema: JsonObject, ref: string): TypeNode;
  /** Returns a reference to the subschema if a `$ref` points at it, so that both uses share one named type. */
  named(schema: JsonObject): TypeNode | undefined;
  report(problem: string): void;
}

/** What a branch of `allOf`, `anyOf` or `oneOf` inherits from its parent, since both describe the same value. */
interface Parent {
  types: JsonType[] | undefined;
}

/** Converts a schema to a type node. Keywords that a type cannot express make it wider, never narrower. */
export function readSchema(schema: Json, context: Context, parent?: Parent): TypeNode {
  if (typeof schema === "boolean") return schema ? UNKNOWN : NEVER;
  if (!isJsonObject(schema)) {
    context.report("has a value that is no schema where one belongs, which is typed as unknown");
    return UNKNOWN;
  }
  const mark = markOf(schema);
  const intended = intendedKeywords(schema, context.isOutput ? undefined : "request");
  let strict: TypeNode = mark ? { kind: mark } : readKeywords(intended, schema, context, parent);
  // Such a parameter is also called with one bare value, which a query string cannot tell from a list of one.
  if (hasItemEnum(schema) && !context.isOutput)
    strict = withNotes(unite([strict, valuesNode(listOr(schema.enum), undefined)]), strict.notes);
  // `nullable` is from OpenAPI 3.0, but MCP servers that are generated from OpenAPI documents pass it on.
  const node = schema.nullable === true ? unite([strict, { kind: "null" }]) : strict;
  return withNotes(node, mergeNotes([notesOf(intended, node), strict.notes]));
}

/** `written` is the schema as it stands in its document, which is where its `$ref` starts from. */
function readKeywords(schema: JsonObject, written: JsonObject, context: Context, parent: Parent | undefined): TypeNode {
  if (schema.not === true || (isJsonObject(schema.not) && Object.keys(schema.not).length === 0)) return NEVER;
  const keywords = keywordsOf(schema, context.report);
  const implied = impliedTypes(keywords);
  const declared = declaredTypes(keywords);
  const stated = declared?.filter((type) => parent?.types?.includes(type) ?? true) ?? parent?.types;
  const types = stated ?? implied;

  const branch = (value: Json): TypeNode => readSchema(value, context, { types });
  const parts = (keywords.allOf ?? []).map(branch);
  if (keywords.$ref !== undefined) parts.unshift(context.follow(written, keywords.$ref));
  for (const choices of [keywords.anyOf, keywords.oneOf]) {
    const branches = choices?.map(branch);
    if (branches) parts.push(withNotes(unite(branches), notesOfBranches(branches)));
  }

  const values = keywords.const === undefined ? keywords.enum : [keywords.const];
  if (values) return intersect(valuesNode(values, stated), intersectAll(parts));
  // The branches have inherited `type`, so it adds nothing here unless other keywords come with it.
  const isBare = !implied && schema.if === undefined && keywords.unevaluatedProperties === undefined;
  if (!types || (isBare && parts.some(({ kind }) => kind !== "unknown"))) return intersectAll(parts);
  const setting = { isOutput: context.isOutput, isPartial: parent !== undefined || parts.length > 0 };
  const read = (value: Json): TypeNode => (isJsonObject(value) && context.named(value)) || readSchema(value, context);
  const own = types.map((type): TypeNode => {
    if (type === "object") return objectNode(schema, keywords, setting, read);
    return type === "array" ? arrayNode(keywords, read) : { kind: type };
  });
  return intersectAll([withNotes(unite(own), mergeNotes(own.map(({ notes }) => notes))), ...parts]);
}

/** Keeps the listed values that match `type`. If none does, `type` is the likelier mistake and all are kept. */
function valuesNode(values: Json[], types: JsonType[] | undefined): TypeNode {
  const fitting = values.filter((value) => types?.includes(typeOfValue(value)));
  return unite((fitting.length > 0 ? fitting : values).map(valueNode));
}
