import { ts } from "ts-morph";
import { isTransparent } from "../../typescript/tree-references.js";
import { schemaOfType } from "../../typescript/type-schema.js";
import { isJsonObject, type JsonObject } from "../../model/json.js";
import type { Code } from "./code.js";
import type { DeclaredSchemas } from "./declared-schemas.js";
import type { FoundRoute } from "./find-routes.js";
import { REQUEST_PARTS, requestUse } from "./request-use.js";
import { isFunction, returnsOf, walk } from "./syntax.js";

type Part = "params" | "query" | "body" | "result";

/** How far each kind of evidence can be trusted. */
export const DECLARED = 1;
const TYPED = 0.9;
export const READ = 0.6;

export type RouteShapes = Partial<Record<Part, { schema: JsonObject; confidence: number; mayBeAbsent?: boolean }>>;

const FASTIFY_GENERICS: Record<string, Part> = {
  Params: "params",
  Querystring: "query",
  Body: "body",
  Reply: "result",
};
const EXPRESS_GENERICS: Part[] = ["params", "result", "body", "query"];

/** What a route takes and gives: from its declared schemas, then from its types, then from what its handler reads. */
export function shapesOf({ call, parts, method }: FoundRoute, code: Code, declared: DeclaredSchemas): RouteShapes {
  const shapes: RouteShapes = {};
  const offer = (part: Part | undefined, schema: JsonObject | undefined, confidence: number): void => {
    const isTelling =
      schema &&
      (confidence === READ ||
        Object.keys(schema).some((keyword) => keyword !== "type") ||
        (schema.type && schema.type !== "object"));
    if (part && isTelling && confidence > (shapes[part]?.confidence ?? 0)) shapes[part] = { schema, confidence };
  };
  const typeAt = (node: ts.Node): JsonObject => schemaOfType(code.checker.getTypeAtLocation(node), code.checker);
  const offerGenerics = (types: readonly ts.TypeNode[] | undefined): void => {
    const [first] = types ?? [];
    const named = Object.entries((first && typeAt(first).properties) ?? {}).filter(([key]) => key in FASTIFY_GENERICS);
    if (named.length > 0) for (const [key, schema] of named) offer(FASTIFY_GENERICS[key], schema as JsonObject, TYPED);
    else types?.forEach((type, i) => offer(EXPRESS_GENERICS[i], typeAt(type), TYPED));
  };

  for (const part of parts) {
    const node = code.origin(part);
    // Fastify's options, or the argument of middleware such as validate({ body }) or validateBody(schema).
    const holders = [code.property(node, "schema"), ...(ts.isCallExpression(part) ? part.arguments : [])];
    for (const holder of holders.filter((one) => one !== undefined)) {
      const whole = declared.isBuilt(holder) ? declared.read(holder) : undefined;
      const nested = isJsonObject(whole?.properties)
        ? REQUEST_PARTS.filter((name) => name in (whole.properties as JsonObject))
        : [];
      for (const name of nested)
        offer(name, (whole?.properties as JsonObject | undefined)?.[name] as JsonObject, DECLARED);
      if (whole && nested.length === 0)
        offer(
          REQUEST_PARTS.find((name) => part.getText().slice(0, 60).toLowerCase().includes(name)) ?? "body",
          whole,
          TYPED,
        );
      for (const name of REQUEST_PARTS)
        offer(
          name,
          asObjectSchema(declared.read(code.property(holder, name) ?? code.property(holder, `${name}string`))),
          DECLARED,
        );
      const success = code.entries(code.property(holder, "response")).find(([status]) => /^2(?!04)/.test(status));
      offer("result", asObjectSchema(declared.read(success?.[1])), DECLARED);
    }
  }
  offerGenerics(call.typeArguments);

  const handler = handlerOf(parts, code);
  const [request, response] = handler?.parameters ?? [];
  if (!handler || !request) return shapes;
  const argumentsOf = (type: ts.TypeNode | undefined): readonly ts.TypeNode[] | undefined =>
    type && ts.isTypeReferenceNode(type) ? type.typeArguments : undefined;
  offerGenerics(
    argumentsOf(request.type) ??
      argumentsOf(ts.isVariableDeclaration(handler.parent) ? handler.parent.type : undefined),
  );
  for (const type of argumentsOf(response?.type)?.slice(0, 1) ?? []) offer("result", typeAt(type), TYPED);

  const use = requestUse(handler, request, code);
  for (const [part, type] of use.types) offer(part, typeAt(type), TYPED);
  for (const [part, parser] of use.parsers) if (declared.isBuilt(parser)) offer(part, declared.read(parser), DECLARED);
  // What cannot be followed may read anything, unless the route has said what it takes.
  const isOpaque = use.isPassedOn && !shapes.query && !shapes.body;
  for (const part of ["query", "body"] as const) {
    const keys = [...use.keys[part]].sort();
    const isOpen = use.whole.has(part) || (isOpaque && (part === "query" || method.startsWith("P")));
    const properties: JsonObject = Object.fromEntries(
      keys.map((key): [string, JsonObject] => [key, part === "query" ? { type: ["string", "number", "boolean"] } : {}]),
    );
    if (keys.length > 0 || isOpen)
      offer(part, { type: "object", properties, ...(isOpen && { additionalProperties: true }) }, READ);
  }
  if (shapes.body && isOpaque && use.keys.body.size === 0 && !use.whole.has("body")) shapes.body.mayBeAbsent = true;
  const results = resultsOf(handler, response, code).map(typeAt);
  if (results.length === 1 && Object.keys(results[0] ?? {}).length > 0) offer("result", results[0], TYPED);
  return shapes;
}

/** Fastify lets a schema list its properties alone. */
function asObjectSchema(schema: JsonObject | undefined): JsonObject | undefined {
  const isWhole =
    !schema ||
    Object.keys(schema).length === 0 ||
    ["type", "properties", "anyOf", "oneOf", "allOf", "enum", "description"].some((keyword) => keyword in schema);
  return isWhole ? schema : { type: "object", properties: schema };
}

/** The last function, through wrappers such as asyncHandler(fn) and fn.bind(this). */
export function handlerOf(parts: readonly ts.Node[], code: Code, depth = 0): ts.FunctionLikeDeclaration | undefined {
  const last = parts.at(-1);
  const node = last && code.origin(code.property(last, "handler") ?? last);
  if (!node || isFunction(node)) return node;
  if (!ts.isCallExpression(node) || depth > 3) return undefined;
  const isBound = ts.isPropertyAccessExpression(node.expression) && node.expression.name.text === "bind";
  return handlerOf(
    isBound ? [(node.expression as ts.PropertyAccessExpression).expression] : node.arguments,
    code,
    depth + 1,
  );
}

/** The values that are sent on success. */
function resultsOf(
  handler: ts.FunctionLikeDeclaration,
  response: ts.ParameterDeclaration | undefined,
  code: Code,
): ts.Node[] {
  const isReply = (node: ts.Node): boolean =>
    ts.isCallExpression(node) || ts.isPropertyAccessExpression(node) || isTransparent(node)
      ? isReply(node.expression)
      : code.origin(node) === response;
  const sent: ts.Node[] = [];
  walk(handler, (node) => {
    if (!ts.isCallExpression(node) || !isReply(node) || !/\.(json|send)$/.test(node.expression.getText())) return;
    if (!/\((?!2\d\d\))/.test(node.expression.getText())) sent.push(...node.arguments.slice(0, 1));
  });
  // Fastify sends what is returned. Under Express that is most often next(error), or a call that does the sending.
  const handsOver = (node: ts.Node): boolean =>
    isTransparent(node)
      ? handsOver(node.expression)
      : /^next\b/.test(node.getText()) ||
        (ts.isCallExpression(node) && node.arguments.some((one) => code.origin(one) === response));
  return [...sent, ...returnsOf(handler).filter((node) => !isReply(node) && !handsOver(node))];
}
