import { applyEdits, modify, parse, printParseErrorCode, visit, type ParseError } from "jsonc-parser";
import { ProjectError } from "../../model/errors.js";
import { isJsonObject, nestsDeeperThan, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { LIMITS, tooDeep } from "../../model/limits.js";
import { OBSERVED_TYPES, SHAPES_VERSION, type Observed, type Shapes, type ToolShape } from "../../model/shapes.js";
import { positionIn } from "../../model/text.js";

export const EMPTY_SHAPES_TEXT = `{\n  "shapesVersion": ${SHAPES_VERSION},\n  "servers": {}\n}\n`;

/** Parses the shapes file. Users edit it, so comments and trailing commas are allowed. `path` is for messages. */
export function parseShapes(text: string, path: string): Shapes {
  const problem = (what: string, fix = "Fix it, or restore it from version control."): ProjectError =>
    new ProjectError("bad-input", `${path} ${what}.`, fix);
  if (/^<{7}( |\r?$)/m.test(text))
    throw problem("has merge-conflict markers", "Keep the entries of both sides, then generate again.");
  const errors: ParseError[] = [];
  let root: unknown;
  try {
    root = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw tooDeep(path, LIMITS.schemaDepth);
  }
  const [error] = errors;
  if (error)
    throw problem(`has a syntax error at ${positionIn(text, error.offset)}: ${printParseErrorCode(error.error)}`);
  const { shapesVersion, servers } = objectOr(root);
  if (typeof shapesVersion === "number" && shapesVersion > SHAPES_VERSION) {
    throw problem(
      `was written by a newer mcp-project (format ${shapesVersion}; this one reads ${SHAPES_VERSION})`,
      "Upgrade mcp-project.",
    );
  }
  if (shapesVersion !== SHAPES_VERSION || !isJsonObject(servers))
    throw problem(`lacks "shapesVersion": ${SHAPES_VERSION} or "servers"`);
  if (nestsDeeperThan(servers, LIMITS.schemaDepth)) throw tooDeep(path, LIMITS.schemaDepth);

  const toolsOf = (server: string, tools: Json): Map<string, ToolShape> => {
    if (!isJsonObject(tools)) throw problem(`has no object of tools under ${JSON.stringify(server)}`);
    const broken = Object.keys(tools).find((tool) => !isToolShape(tools[tool]));
    if (broken === undefined) return new Map(Object.entries(tools as Record<string, JsonObject>));
    throw problem(
      `has a malformed entry for ${server}/${broken}`,
      'Write a JSON Schema under "schema", and leave "observed" to --learn.',
    );
  };
  return new Map(Object.entries(servers).map(([server, tools]) => [server, toolsOf(server, tools)]));
}

/** Describes the keys that `parseShapes` passes over: one beside "servers", and one that its object repeats. */
export function unreadKeys(text: string): string[] {
  const problems: string[] = [];
  const objects: Set<string>[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void objects.push(new Set()),
      onObjectEnd: () => void objects.pop(),
      onObjectProperty(key, offset) {
        const place = (): string => `${JSON.stringify(key)} at ${positionIn(text, offset)}`;
        if (objects.at(-1)?.has(key)) problems.push(`repeats the key ${place()}, so the earlier one is not applied`);
        else if (objects.length === 1 && !["shapesVersion", "servers", "$schema", "//"].includes(key))
          problems.push(`has the key ${place()}, which is not applied. A server's entry belongs under "servers"`);
        objects.at(-1)?.add(key);
      },
    },
    { allowTrailingComma: true },
  );
  return problems;
}

function isToolShape(entry: Json | undefined): boolean {
  const fits = ([key, value]: [string, Json]): boolean =>
    key === "observed" ? isObserved(value) : key === "schema" && (isJsonObject(value) || typeof value === "boolean");
  return isJsonObject(entry) && Object.entries(entry).every(fits);
}

function isObserved(shape: Json): boolean {
  const fits = ([key, value]: [string, Json]): boolean => {
    if (key === "types")
      return Array.isArray(value) && value.every((type) => OBSERVED_TYPES.some((known) => known === type));
    if (key === "fields") return isJsonObject(value) && Object.values(value).every(isObserved);
    return (key === "items" || key === "values") && isObserved(value);
  };
  return isJsonObject(shape) && Object.entries(shape).every(fits);
}

/** Sets or removes one tool's observed shape, and keeps the rest of the text, including comments. */
export function withObserved(
  text: string,
  shapes: Shapes,
  server: string,
  tool: string,
  observed: Observed | undefined,
): string {
  const tools = shapes.get(server);
  const path = ["servers", server, tool, "observed"];
  // Removing the shape also removes the tool's or the server's entry if that would be left empty.
  if (!observed && tools?.get(tool)?.schema === undefined) path.length = tools?.size === 1 ? 2 : 3;
  const inserted = tools ? (tools.has(tool) ? "observed" : tool) : server;
  const getInsertionIndex = (keys: string[]): number => keys.filter((key) => key < inserted).length;
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol: text.includes("\r\n") ? "\r\n" : "\n" };
  return applyEdits(text, modify(text, path, observed, { formattingOptions, getInsertionIndex }));
}
