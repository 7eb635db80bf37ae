import { basename } from "node:path";
import { ts } from "ts-morph";
import { commentOf, isAbsent, schemaOfType } from "../../typescript/type-schema.js";
import { compareText, sortKeys, type JsonObject } from "../../model/json.js";
import type { SourceTool } from "../../model/server.js";
import { VOID_SCHEMA } from "../../schema/marks.js";
import { usedTools, type ToolsByFile } from "./used-tools.js";

export function describeWorkflow(
  file: ts.SourceFile,
  checker: ts.TypeChecker,
  byFile: ToolsByFile,
  warn: (message: string) => void,
): SourceTool | undefined {
  const module = checker.getSymbolAtLocation(file);
  const functions = (module ? checker.getExportsOfModule(module) : []).filter(
    (symbol) => checker.getTypeOfSymbol(symbol).getCallSignatures().length > 0,
  );
  const [symbol] = functions;
  if (!symbol || functions.length > 1)
    return void warn(
      `skipped, since it exports ${functions.length} functions and a workflow exports one. Start a helper's name with _.`,
    );
  if (needsModuleScope(file)) return void warn("skipped, since a workflow cannot use top-level await or import.meta.");
  const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures() as [ts.Signature];
  const [parameter, ...more] = signature.parameters;
  const notJson = new Set<string>();
  const input: JsonObject = parameter
    ? schemaOfType(checker.getTypeOfSymbol(parameter), checker, (name) => notJson.add(name))
    : { type: "object", properties: {} };
  if (more.length > 0 || (input.type !== "object" && !input.anyOf))
    return void warn("skipped, since a workflow takes one object, or nothing.");
  const result = checker.getAwaitedType(signature.getReturnType()) ?? signature.getReturnType();
  const output = isAbsent(result)
    ? VOID_SCHEMA
    : schemaOfType(result, checker, (name) => name !== "Date" && notJson.add(name));
  if (notJson.size > 0)
    return void warn(
      `skipped, since JSON cannot carry its ${[...notJson].join(" and ")}. Use strings, numbers, arrays and plain objects.`,
    );
  const description = commentOf(symbol, checker);
  if (!description) warn("the function has no /** comment */, so an agent cannot tell what it is for.");

  const used = usedTools(file, checker, byFile);
  const readOnly = used.length > 0 && used.every(({ tool }) => tool.hints?.readOnly);
  const destructive = used.some(({ tool }) => tool.hints?.destructive && !tool.hints.readOnly);
  return {
    name: symbol.name === "default" ? basename(file.fileName).replace(/\.m?ts$/, "") : symbol.name,
    ...(description && { description }),
    input: sortKeys(input),
    ...(Object.keys(output).length > 0 && { output: sortKeys(output) }),
    ...((readOnly || destructive) && { hints: readOnly ? { readOnly } : { destructive } }),
    binding: { kind: "workflow", file: basename(file.fileName), export: symbol.name },
    uses: used.map(({ server, tool }) => `${server.name}/${tool.name}`).sort(compareText),
  };
}

export function needsModuleScope(node: ts.Node, inFunction = false): boolean {
  if (ts.isMetaProperty(node)) return node.keywordToken === ts.SyntaxKind.ImportKeyword;
  if (!inFunction && (ts.isAwaitExpression(node) || node.kind === ts.SyntaxKind.AwaitKeyword)) return true;
  return ts.forEachChild(node, (child) => needsModuleScope(child, inFunction || ts.isFunctionLike(node))) ?? false;
}
