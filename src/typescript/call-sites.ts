import { ts } from "ts-morph";
import type { Server, Tool } from "../model/server.js";
import { lineOf, ModuleGraph } from "./module-graph.js";
import { TreeImports } from "./tree-imports.js";
import { isImportCall, isTransparent, TreeReferences, type Meaning } from "./tree-references.js";

export interface Place {
  /** The path is absolute. */
  file: string;
  line: number;
}

export interface ToolUse extends Place {
  server: string;
  /** The wire name, or the name as written where the server has no such tool. */
  tool: string;
  known: boolean;
}

export interface UnresolvedUse extends Place {
  /** This is absent if it could be any server. */
  server?: string;
  reason: string;
}

export interface ToolUses {
  uses: ToolUse[];
  unresolved: UnresolvedUse[];
}

export const SHARED_TYPE = "A file under types/ exists only while several tools share it";

/**
 * Finds each line that names a tool of these servers, and each line that may use one in a hidden way. It reads a folder
 * or a list of files, and the user's files that those import.
 */
export function findToolUses(
  code: string | readonly string[],
  treeDir: string,
  servers: readonly Server[],
  unsaved?: ReadonlyMap<string, string>,
): ToolUses {
  const toolsOf = new Map(servers.map(({ name, tools }) => [name, tools]));
  const imports = new TreeImports(treeDir, [...toolsOf.keys()]);
  const graph = new ModuleGraph(code, {
    isSkipped: (path) => imports.isOfTree(path),
    fileFor: (specifier, importer) => imports.fileFor(specifier, importer),
    unsaved,
  });
  const owner = (server: string, name: string): Tool | undefined => ownerOf(name, toolsOf.get(server) ?? []);
  const isKnown = (server: string, name: string): boolean => owner(server, name) !== undefined;
  const references = new TreeReferences(graph, imports, [...toolsOf.keys()], isKnown);
  const uses = new Map<string, ToolUse>();
  const unresolved = new Map<string, UnresolvedUse>();

  const placeOf = (node: ts.Node): Place => ({ file: node.getSourceFile().fileName, line: lineOf(node) });
  const use = (node: ts.Node, server: string, written: string, tool: Tool | undefined): void => {
    // A capitalised name that belongs to no tool is a type that several tools share.
    if (!toolsOf.has(server) || (!tool && /^\p{Lu}/u.test(written))) return;
    const found = { server, tool: tool?.name ?? written, known: tool !== undefined, ...placeOf(node) };
    uses.set(JSON.stringify(found), found);
  };
  const giveUp = (node: ts.Node, server: string | undefined, reason: string): void => {
    const found = { server, reason, ...placeOf(node) };
    if (server === undefined || toolsOf.has(server)) unresolved.set(JSON.stringify(found), found);
  };
  const judge = (node: ts.Node, meaning: Meaning): void => {
    const { parent } = node;
    if (meaning.kind === "export" || meaning.kind === "tool-file") {
      use(node, meaning.server, meaning.name, owner(meaning.server, meaning.name));
    } else if (meaning.kind === "type-file") {
      giveUp(node, meaning.server, SHARED_TYPE);
    } else if (meaning.kind === "untraced") {
      if (!ts.isIdentifier(node)) giveUp(node, undefined, meaning.reason);
    } else if (meaning.kind === "call" && ts.isCallExpression(parent) && parent.expression === node) {
      const [server, name] = parent.arguments.map((one) => (ts.isStringLiteralLike(one) ? one.text : undefined));
      if (server === undefined || name === undefined) return giveUp(node, server, "The tool's name is computed");
      const tool = toolsOf.get(server)?.find((one) => one.name === name);
      use(node, server, name, tool);
    } else if (ts.isExpression(node) && !isFollowed(node)) {
      const reason = ts.isElementAccessExpression(parent) ? "The tool's name is computed" : "The import is passed on";
      for (const server of references.serversBehind(meaning)) giveUp(node, server, reason);
    }
  };
  const visit = (node: ts.Node): void => {
    const meaning = isMemberName(node) ? undefined : references.meaningOf(node);
    if (meaning) judge(node, meaning);
    else if (ts.isCallExpression(node) && isImportCall(node)) {
      const [path] = node.arguments;
      if (path && !ts.isStringLiteralLike(path))
        for (const server of imports.serversBehindComputed(...knownEnds(path), node.getSourceFile().fileName))
          giveUp(node, server, "The import's path is computed");
    }
    ts.forEachChild(node, visit);
  };
  const named = new Set(graph.files);
  for (const file of [...named, ...graph.importedFiles]) {
    const [problem] = graph.syntaxErrors(file);
    // Only a file that reaches the tree can hide a use.
    const before = uses.size + unresolved.size;
    // What an imported file merely passes on counts only where it is used.
    const isPassedOn = (node: ts.Node): boolean =>
      (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) && references.meaningOf(node)?.kind !== "untraced";
    for (const statement of file.statements) if (named.has(file) || !isPassedOn(statement)) visit(statement);
    if (problem && uses.size + unresolved.size > before) {
      const line = file.getLineAndCharacterOfPosition(problem.start).line + 1;
      unresolved.set(file.fileName, { file: file.fileName, line, reason: "The file does not parse" });
    }
  }
  return { uses: [...uses.values()], unresolved: [...unresolved.values()] };
}

/** Finds the tool that an exported name belongs to: its function, its `Input` or `Output` type, or a part of those. */
function ownerOf(name: string, tools: readonly Tool[]): Tool | undefined {
  const stem = /^(.+)(?:Input|Output)/.exec(name)?.[1]?.toLowerCase();
  return tools.find((tool) => tool.function === name) ?? tools.find((tool) => tool.function.toLowerCase() === stem);
}

/** Gives the text that a computed string is known to start with, and to end with. */
function knownEnds(node: ts.Expression): [string, string] {
  if (ts.isStringLiteralLike(node)) return [node.text, node.text];
  if (ts.isTemplateExpression(node)) return [node.head.text, node.templateSpans.at(-1)?.literal.text ?? ""];
  const isSum = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;
  return isSum ? [knownEnds(node.left)[0], knownEnds(node.right)[1]] : ["", ""];
}

function isMemberName(node: ts.Node): boolean {
  const { parent } = node;
  return parent !== undefined && ts.isPropertyAccessExpression(parent) && parent.name === node;
}

/** Says whether `TreeReferences` follows this use of a value, so that the tools taken from it are found later. */
function isFollowed(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isPropertyAccessExpression(parent)) return !(ts.isCallExpression(node) && parent.name.text === "then");
  if (ts.isElementAccessExpression(parent)) return ts.isStringLiteralLike(parent.argumentExpression);
  if (ts.isVariableDeclaration(parent) && ts.isObjectBindingPattern(parent.name)) return namesEachKey(parent.name);
  return [
    isTransparent,
    ts.isQualifiedName,
    ts.isVariableDeclaration,
    ts.isBindingElement,
    ts.isImportOrExportSpecifier,
    ts.isImportClause,
    ts.isNamespaceImport,
    ts.isNamespaceExport,
    ts.isImportEqualsDeclaration,
    ts.isExportAssignment,
    ts.isExpressionStatement,
  ].some((test) => test(parent));
}

function namesEachKey({ elements }: ts.ObjectBindingPattern): boolean {
  return elements.every(
    ({ dotDotDotToken, propertyName, name }) =>
      !dotDotDotToken &&
      !(propertyName && ts.isComputedPropertyName(propertyName)) &&
      (!ts.isObjectBindingPattern(name) || namesEachKey(name)),
  );
}
