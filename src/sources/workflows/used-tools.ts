import { resolve } from "node:path";
import { ts } from "ts-morph";
import { isGenerated } from "../../typescript/script-project.js";
import type { Server, Tool } from "../../model/server.js";

export type ToolsByFile = ReadonlyMap<string, { server: Server; tool: Tool }>;

/** Every tool whose function or types are named by the file, or by the user's files that it imports. */
export function usedTools(
  start: ts.SourceFile,
  checker: ts.TypeChecker,
  byFile: ToolsByFile,
): { server: Server; tool: Tool }[] {
  const reached = new Set([start]);
  const used = new Set<{ server: Server; tool: Tool }>();
  const visit = (node: ts.Node): void => {
    const own = symbolNamedBy(node, checker);
    const home = (
      own && own.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(own) : own
    )?.declarations?.[0]?.getSourceFile();
    const found = home && byFile.get(resolve(home.fileName));
    if (found) used.add(found);
    else if (home && !home.isDeclarationFile && !isGenerated(home)) reached.add(home);
    if (ts.isCallExpression(node) && node.expression.getText() === "call") {
      const [server, name] = node.arguments.map((one) => ts.isStringLiteralLike(one) && one.text);
      for (const one of byFile.values()) if (one.server.name === server && one.tool.name === name) used.add(one);
    }
    ts.forEachChild(node, visit);
  };
  for (const file of reached) visit(file);
  return [...used];
}

function symbolNamedBy(node: ts.Node, checker: ts.TypeChecker): ts.Symbol | undefined {
  // In `const { deleteItem } = shop`, the identifier stands for the new constant alone.
  if (ts.isBindingElement(node) && ts.isIdentifier(node.name) && !node.propertyName)
    return checker.getTypeAtLocation(node.parent).getProperty(node.name.text);
  return ts.isIdentifier(node) || ts.isStringLiteralLike(node) ? checker.getSymbolAtLocation(node) : undefined;
}
