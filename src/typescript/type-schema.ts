import { ts } from "ts-morph";
import type { Json, JsonObject } from "../model/json.js";

const MOST_DEPTH = 12;
const MOST_PARTS = 5_000;
const NUMERIC_TAGS = /^(minimum|maximum|minLength|maxLength|minItems|maxItems)$/;

/**
 * Gives the JSON Schema of a type's values once they are serialised. A recursive or unknown part accepts anything.
 * `onChanged` is called for each type that does not survive a round trip through JSON, such as Map.
 */
export function schemaOfType(
  root: ts.Type,
  checker: ts.TypeChecker,
  onChanged?: (name: string) => unknown,
): JsonObject {
  let parts = 0;
  const convert = (type: ts.Type, outer: readonly ts.Type[]): JsonObject => {
    const is = (flags: ts.TypeFlags): boolean => (type.flags & flags) !== 0;
    if (outer.includes(type) || outer.length > MOST_DEPTH || ++parts > MOST_PARTS) return {};
    const inner = (part: ts.Type): JsonObject => convert(part, [...outer, type]);
    if (is(ts.TypeFlags.Boolean)) return { type: "boolean" };
    if (type.isUnion()) return unionOf(type.types.filter((member) => !isAbsent(member)).map(inner));
    if (type.isStringLiteral() || type.isNumberLiteral()) return { enum: [type.value] };
    if (is(ts.TypeFlags.BooleanLiteral)) return { enum: [checker.typeToString(type) === "true"] };
    if (is(ts.TypeFlags.StringLike)) return { type: "string" };
    if (is(ts.TypeFlags.NumberLike)) return { type: "number" };
    if (is(ts.TypeFlags.Null)) return { type: "null" };
    if (is(ts.TypeFlags.BigIntLike)) onChanged?.("bigint");
    const isBuiltIn = type.symbol?.declarations?.[0]?.getSourceFile().isDeclarationFile;
    if (isBuiltIn && /^(Date|(Readonly)?(Map|Set))$/.test(type.symbol.name)) onChanged?.(type.symbol.name);
    // A branded primitive, such as `string & { brand: "id" }`, is serialised as the primitive.
    const primitive = type.isIntersection() && type.types.find((member) => !(member.flags & ts.TypeFlags.Object));
    if (primitive) return inner(primitive);
    if (!is(ts.TypeFlags.Object | ts.TypeFlags.Intersection | ts.TypeFlags.NonPrimitive)) return {};
    if (type.symbol?.name === "Date") return { type: "string", format: "date-time" };
    if (checker.isArrayType(type) || checker.isTupleType(type))
      return { type: "array", items: unionOf(checker.getTypeArguments(type as ts.TypeReference).map(inner)) };

    const properties: [string, JsonObject][] = [];
    const required: string[] = [];
    for (const symbol of checker.getPropertiesOfType(type)) {
      const own = checker.getTypeOfSymbol(symbol);
      if (own.getCallSignatures().length > 0 || /^(__@|#)/.test(symbol.name)) continue;
      properties.push([symbol.name, { ...inner(own), ...notesOf(symbol, checker) }]);
      if (!(symbol.flags & ts.SymbolFlags.Optional) && !(own.isUnion() && own.types.some(isAbsent)))
        required.push(symbol.name);
    }
    const rest = type.getStringIndexType();
    return {
      type: "object",
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      ...(required.length > 0 && { required: required.sort() }),
      ...(rest && { additionalProperties: inner(rest) }),
    };
  };
  return convert(root, []);
}

export function isAbsent({ flags }: ts.Type): boolean {
  return (flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Void)) !== 0;
}

function unionOf(members: JsonObject[]): JsonObject {
  const values = members.flatMap((member) => member.enum ?? []);
  const isBoolean = values.includes(true) && values.includes(false);
  // The values are sorted, since the compiler's order depends on what else it has read.
  const listed = values.filter((value) => !isBoolean || typeof value !== "boolean").sort();
  const all = [
    ...(listed.length > 0 ? [{ enum: listed }] : []),
    ...(isBoolean ? [{ type: "boolean" }] : []),
    ...members.filter((member) => !member.enum),
  ];
  const distinct = [...new Map(all.map((member) => [JSON.stringify(member), member])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

export function commentOf(symbol: ts.Symbol, checker: ts.TypeChecker): string {
  return ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\r\n?/g, "\n").trim();
}

function notesOf(symbol: ts.Symbol, checker: ts.TypeChecker): JsonObject {
  const description = commentOf(symbol, checker);
  const tags = symbol.getJsDocTags(checker).flatMap(({ name, text }): [string, Json][] => {
    const value = ts.displayPartsToString(text).trim();
    if (NUMERIC_TAGS.test(name) && Number.isFinite(Number(value))) return [[name, Number(value)]];
    return name === "default"
      ? [[name, (ts.parseConfigFileTextToJson("", `{"v":${value}}`).config as JsonObject | undefined)?.v ?? value]]
      : [];
  });
  return { ...(description && { description }), ...Object.fromEntries(tags) };
}
