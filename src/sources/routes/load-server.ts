import { basename, dirname, resolve } from "node:path";
import { ts } from "ts-morph";
import { lineOf, ModuleGraph } from "../../analysis/module-graph.js";
import { ProjectError } from "../../model/errors.js";
import type { HttpConnection } from "../../model/http.js";
import { isJsonObject, type JsonObject } from "../../model/json.js";
import { shortFolderName } from "../../model/names.js";
import { portablePath } from "../../model/paths.js";
import { routeOf } from "../../model/server.js";
import { checkOptions, listVariables, recordedSource, type LoadLocated } from "../located-source.js";
import { describeApi } from "../openapi/tools/describe-api.js";
import { Code } from "./code.js";
import { DeclaredSchemas } from "./declared-schemas.js";
import { findRoutes, type FoundRoute } from "./find-routes.js";
import { DECLARED, handlerOf, READ, shapesOf, type RouteShapes } from "./route-shapes.js";

const NOT_THE_APP = /(^|\/)(tests?|__tests__|dist|build|coverage)\/|\.(test|spec|d|min)\.[cm]?[jt]sx?$/;
/** Its prefix may be missing. */
const UNMOUNTED = 0.5;
const ANY_QUERY = {
  name: "query",
  in: "query",
  description: "Any other query parameters",
  explode: true,
  schema: { type: "object", additionalProperties: true },
};

/** Reads an app's routes into an OpenAPI document, which then becomes tools as any other does. */
export const loadServer: LoadLocated = async (typed, label, context) => {
  checkOptions(typed, label);
  const folder = resolve(context.treeDir, typed.location);
  const pathOf = (file: string): string => portablePath(folder, file);
  const graph = new ModuleGraph(folder, (path) => NOT_THE_APP.test(pathOf(path)), true);
  const own = /^(src|app|lib|routes)$/.test(basename(folder)) ? dirname(folder) : folder;
  const name = typed.folder ?? shortFolderName(basename(own));
  const provenanceOf = (file: string): string => portablePath(own, file);
  const report = (node: ts.Node, fault: string): void =>
    context.warn(`${name}: ${provenanceOf(node.getSourceFile().fileName)}:${lineOf(node)}: ${fault}.`);
  for (const file of graph.files) {
    for (const path of [file.fileName, dirname(file.fileName)]) context.watcher?.file(path);
    const [fault] = graph.syntaxFaults(file);
    if (fault)
      context.warn(
        `${name}: ${provenanceOf(file.fileName)}:${file.getLineAndCharacterOfPosition(fault.start).line + 1}: the file does not parse, so routes of it may be missing.`,
      );
  }

  const code = new Code(graph);
  const declared = new DeclaredSchemas(code);
  const found = new Map<string, { route: FoundRoute; shapes: RouteShapes }>();
  const paths = new Map<string, JsonObject>();
  for (const route of findRoutes(code, report)) {
    const { method, path } = route;
    const earlier = found.get(`${method} ${path}`)?.route;
    // One that takes `next` is most often a guard before the real handler.
    if (earlier && (handlerOf(earlier.parts, code)?.parameters.length ?? 3) < 3) continue;
    const shapes = shapesOf(route, code, declared);
    found.set(`${method} ${path}`, { route, shapes });
    paths.set(path, { ...paths.get(path), [method.toLowerCase()]: operationOf(route, shapes, code) });
  }
  if (found.size === 0)
    throw new ProjectError(
      "bad-input",
      `${label} holds no Express or Fastify route that could be read.`,
      "Name the folder with the code that makes the app.",
    );

  const { source, secrets } = recordedSource(typed, name);
  const document = { root: { paths: Object.fromEntries(paths) }, version: "3.1" as const, file: label };
  const server = describeApi([document], { name, baseUrl: source.baseUrl, warn: context.warn });
  for (const tool of server.tools) {
    const { route, shapes } = found.get(Object.values(routeOf(tool) ?? {}).join(" ")) as {
      route: FoundRoute;
      shapes: RouteShapes;
    };
    const isUnread = !handlerOf(route.parts, code) && Object.keys(shapes).length === 0;
    const confidence =
      Math.min(isUnread ? READ : DECLARED, ...Object.values(shapes).map((shape) => shape.confidence)) *
      (route.isMounted ? 1 : UNMOUNTED);
    const place = ts.isPropertyAccessExpression(route.call.expression) ? route.call.expression.name : route.call;
    Object.assign(tool, { provenance: provenanceOf(place.getSourceFile().fileName), line: lineOf(place), confidence });
  }
  const connection = Object.assign(server.connection as HttpConnection, source.headers && { headers: source.headers });
  listVariables(server, connection);
  return { server, secrets };
};

function operationOf(route: FoundRoute, { params, query, body, result }: RouteShapes, code: Code): JsonObject {
  const propertiesOf = (schema: JsonObject | undefined): JsonObject =>
    isJsonObject(schema?.properties) ? schema.properties : {};
  const inPath = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => ({
    name,
    in: "path",
    schema: propertiesOf(params?.schema)[name] ?? { type: ["string", "number"] },
    ...(route.wildcards.includes(name) && { allowReserved: true }),
  }));
  const inQuery = Object.entries(propertiesOf(query?.schema)).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
    required: [query?.schema.required].flat().includes(name),
  }));
  const content = (schema: JsonObject): JsonObject => ({ content: { "application/json": { schema } } });
  const schema = route.parts.map((part) => code.property(part, "schema")).find(Boolean);
  const notes = ["summary", "description", "tags", "operationId", "deprecated"].flatMap((key) => {
    const value = code.constant(code.property(schema, key));
    return value === undefined ? [] : [[key, value]];
  });
  const handler = handlerOf(route.parts, code);
  const description = commentAbove(route.call) || (handler && commentAbove(handler));
  // Middleware that was not read may take a body too.
  const sent =
    body?.schema ??
    (route.method.startsWith("P") && (!handler || route.parts.length > 1) ? { type: "object" } : undefined);
  return {
    ...(description && { description }),
    ...Object.fromEntries(notes),
    parameters: [...inPath, ...inQuery, ...(query?.schema.additionalProperties === true ? [ANY_QUERY] : [])],
    ...(sent &&
      !/^(GET|HEAD)$/.test(route.method) && { requestBody: { ...content(sent), required: body !== undefined } }),
    responses: { 200: content(result?.schema ?? {}) },
  };
}

/** The comment just above a chained call, or above the statement or property that a node opens. */
function commentAbove(node: ts.Node): string {
  const { text } = node.getSourceFile();
  const owner =
    ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)
      ? node.expression.expression
      : undefined;
  const isChained = owner !== undefined && ts.isCallExpression(owner);
  const holder =
    ts.findAncestor(node, (one) => ts.isStatement(one) || ts.isObjectLiteralElement(one) || ts.isClassElement(one)) ??
    node;
  const [from, to] = isChained
    ? [owner.end, (node as ts.CallExpression).expression.end]
    : [holder.pos, holder.getStart()];
  const ranges = ts.getLeadingCommentRanges(text, from) ?? [];
  const isParted = (end: number, next: number): boolean => /\n\s*\n/.test(text.slice(end, next));
  const nearest = ranges.slice(ranges.findLastIndex(({ end }, i) => isParted(end, ranges[i + 1]?.pos ?? to)) + 1);
  const lines = nearest
    .flatMap(({ pos, end }) =>
      text
        .slice(pos, end)
        .replace(/^\/\*+|\*\/$/g, "")
        .split(/\r?\n/),
    )
    .map((line) => line.replace(/^\s*(\/\/+|\*)? ?/, "").replace(/^@desc(ription)?\s+/, ""));
  return lines
    .filter((line) => !/^(@|eslint|prettier|istanbul)/.test(line))
    .join("\n")
    .trim();
}
