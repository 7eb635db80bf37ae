import { basename, dirname } from "node:path";
import { ts } from "ts-morph";
import { hasLearnedOutput } from "./loosen.js";
import { isGenerated } from "./script-project.js";

/** Names the tool, as `server/function`, from whose learned result the value at a type error was taken. */
export function learnedOrigin(checker: ts.TypeChecker, file: ts.SourceFile, position: number): string | undefined {
  // A set visits what is added to it during the loop, and each node only once.
  const nodes = new Set<ts.Node>([expressionAt(file, position)]);
  for (const node of nodes) {
    const declaration = ts.isCallExpression(node) ? checker.getResolvedSignature(node)?.declaration : undefined;
    const source = declaration?.getSourceFile();
    if (declaration && source && isGenerated(source) && ts.isFunctionDeclaration(declaration)) {
      if (hasLearnedOutput(source.text) && !(node as ts.CallExpression).typeArguments)
        return `${basename(dirname(source.fileName))}/${declaration.name?.text}`;
    } else if (ts.isIdentifier(node)) {
      const origin = originOf(checker.getSymbolAtLocation(node)?.valueDeclaration);
      if (origin) nodes.add(origin);
    } else ts.forEachChild(node, (child) => void nodes.add(child));
  }
  return undefined;
}

/** An error about a property points at its name, so the whole access is taken. */
function expressionAt(node: ts.Node, position: number): ts.Node {
  const child = ts.forEachChild(node, (one) => (position >= one.pos && position < one.end ? one : undefined));
  if (!child) return node;
  const isAccess = ts.isPropertyAccessExpression(node) && child === node.name;
  return isAccess ? node : ts.isBindingElement(node) ? (originOf(node) ?? node) : expressionAt(child, position);
}

/** The expression from which a variable, a property or a callback's parameter takes its value. */
function originOf(node: ts.Node | undefined): ts.Node | undefined {
  if (!node) return undefined;
  if (ts.isBindingElement(node)) return originOf(node.parent.parent);
  if (ts.isPropertyAssignment(node)) return node.initializer;
  if (ts.isParameter(node)) return ts.isCallExpression(node.parent.parent) ? node.parent.parent.expression : undefined;
  if (!ts.isVariableDeclaration(node)) return undefined;
  return ts.isForOfStatement(node.parent.parent) ? node.parent.parent.expression : node.initializer;
}
