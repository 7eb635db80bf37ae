import { ts } from "ts-morph";
import type { ModuleGraph } from "./module-graph.js";
import type { ImportMeaning, TreeImports } from "./tree-imports.js";

type IsKnown = (server: string, name: string) => boolean;

/** What an expression of the user's code stands for. */
export type Meaning =
  /** A function or type of a server, by its exported name. */
  | { kind: "export"; server: string; name: string }
  | ImportMeaning
  /** The `servers` global that a script has in the sandbox. */
  | { kind: "servers" }
  | { kind: "call" }
  /** A module of the user's own, which may re-export any of these. */
  | { kind: "module"; file: ts.SourceFile };

/** Follows names through imports, re-exports and constants to the tree, which need not exist. */
export class TreeReferences {
  readonly #graph: ModuleGraph;
  readonly #imports: TreeImports;
  readonly #servers: string[];
  readonly #isKnown: IsKnown;
  /** The nodes being followed are remembered, because imports may form a cycle. */
  readonly #open = new Set<ts.Node>();

  constructor(graph: ModuleGraph, imports: TreeImports, servers: string[], isKnown: IsKnown) {
    this.#graph = graph;
    this.#imports = imports;
    this.#servers = servers;
    this.#isKnown = isKnown;
  }

  meaningOf(node: ts.Node | undefined): Meaning | undefined {
    if (!node || this.#open.has(node)) return undefined;
    this.#open.add(node);
    const meaning = this.#follow(node);
    this.#open.delete(node);
    return meaning;
  }

  /** Lists the servers that can be reached through a value. An `undefined` in the list stands for every server. */
  serversBehind(meaning: Meaning | undefined, seen = new Set<ts.SourceFile>()): (string | undefined)[] {
    if (meaning?.kind === "server") return [meaning.server];
    if (meaning?.kind === "client" || meaning?.kind === "call" || meaning?.kind === "servers") return [undefined];
    if (meaning?.kind === "alias") return meaning.isDependency ? [] : [undefined];
    if (meaning?.kind !== "module" || seen.has(meaning.file)) return [];
    seen.add(meaning.file);
    return exportsOf(meaning.file).flatMap(({ node }) => this.serversBehind(this.meaningOf(node), seen));
  }

  #follow(node: ts.Node): Meaning | undefined {
    if (ts.isIdentifier(node)) {
      const declaration = this.#declarationOf(node);
      return isServersGlobal(node, declaration) ? { kind: "servers" } : this.meaningOf(declaration);
    }
    if (ts.isPropertyAccessExpression(node) && node.name.text === "servers" && isGlobalThis(node.expression))
      return { kind: "servers" };
    if (isTransparent(node)) return this.meaningOf(node.expression);
    if (ts.isPropertyAccessExpression(node)) return this.#member(node.expression, node.name);
    if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression))
      return this.#member(node.expression, node.argumentExpression);
    if (ts.isQualifiedName(node)) return this.#member(node.left, node.right);
    if (ts.isVariableDeclaration(node)) return this.meaningOf(node.initializer);
    if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken)
      return this.#member(node.parent.parent, node.propertyName ?? node.name);
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return this.#module(node.moduleSpecifier);
    if (ts.isNamespaceImport(node)) return this.meaningOf(node.parent.parent);
    if (ts.isNamespaceExport(node)) return this.meaningOf(node.parent);
    if (ts.isImportClause(node) && node.name) return this.#named(this.meaningOf(node.parent), "default");
    if (ts.isImportSpecifier(node)) return this.#member(node.parent.parent.parent, node.propertyName ?? node.name);
    if (ts.isExportSpecifier(node)) {
      return node.parent.parent.moduleSpecifier
        ? this.#member(node.parent.parent, node.propertyName ?? node.name)
        : this.meaningOf(this.#graph.checker.getExportSpecifierLocalTargetSymbol(node)?.declarations?.[0]);
    }
    if (ts.isImportEqualsDeclaration(node)) return this.meaningOf(node.moduleReference);
    if (ts.isExternalModuleReference(node)) return this.#module(node.expression);
    return ts.isCallExpression(node) && isImportCall(node) ? this.#module(node.arguments[0]) : undefined;
  }

  #declarationOf(name: ts.Identifier): ts.Node | undefined {
    const { checker } = this.#graph;
    const symbol = ts.isShorthandPropertyAssignment(name.parent)
      ? checker.getShorthandAssignmentValueSymbol(name.parent)
      : checker.getSymbolAtLocation(name);
    return symbol?.declarations?.[0];
  }

  #module(specifier: ts.Node | undefined): Meaning | undefined {
    if (!specifier || !ts.isStringLiteralLike(specifier)) return undefined;
    const importer = specifier.getSourceFile();
    const file = this.#graph.imported(specifier.text, importer);
    return file ? { kind: "module", file } : this.#imports.meaningOf(specifier.text, importer.fileName);
  }

  #member(owner: ts.Node, name: ts.Node): Meaning | undefined {
    return ts.isIdentifier(name) || ts.isStringLiteralLike(name)
      ? this.#named(this.meaningOf(owner), name.text)
      : undefined;
  }

  #named(owner: Meaning | undefined, name: string, seen = new Set<ts.SourceFile>()): Meaning | undefined {
    if (owner?.kind === "server") return name === "then" ? undefined : { kind: "export", server: owner.server, name };
    if (owner?.kind === "servers") return this.#servers.includes(name) ? { kind: "server", server: name } : undefined;
    if (owner?.kind === "alias") {
      const server = this.#servers.find((one) => this.#isKnown(one, name));
      return server === undefined ? undefined : { kind: "export", server, name };
    }
    if (owner?.kind === "tool-file") return { ...owner, kind: "export" };
    if (owner?.kind === "client") return name === "call" ? { kind: "call" } : undefined;
    if (owner?.kind !== "module" || seen.has(owner.file)) return undefined;
    seen.add(owner.file);
    const exported = exportsOf(owner.file);
    const own = exported.find((entry) => entry.name === name);
    if (own) return this.meaningOf(own.node);
    // Of several `export *`, the name comes from the one that has it.
    const passed = exported.flatMap((entry) => {
      const from = entry.name === undefined ? this.meaningOf(entry.node) : undefined;
      const isOthers = from?.kind === "tool-file" && !name.toLowerCase().startsWith(from.name.toLowerCase());
      return (isOthers ? undefined : this.#named(from, name, seen)) ?? [];
    });
    return passed.find((one) => one.kind !== "export" || this.#isKnown(one.server, one.name)) ?? passed[0];
  }
}

/** A script may declare the global for its editor's sake. A variable in another file is not the one that it names. */
function isServersGlobal(name: ts.Identifier, declaration: ts.Node | undefined): boolean {
  if (name.text !== "servers") return false;
  const parent: ts.Node & Partial<Record<"name" | "propertyName" | "right" | "label", ts.Node>> = name.parent;
  const keys = [parent.name, parent.propertyName, parent.label, ts.isQualifiedName(parent) && parent.right];
  if (keys.includes(name) && !ts.isShorthandPropertyAssignment(parent)) return false;
  // In JavaScript, the compiler takes `servers.a.b = …` for a declaration of `servers`.
  if (!declaration || ts.isIdentifier(declaration) || declaration.getSourceFile() !== name.getSourceFile()) return true;
  const isDeclare = (node: ts.Node): boolean =>
    ts.canHaveModifiers(node) &&
    (ts.getModifiers(node) ?? []).some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword);
  return ts.isVariableDeclaration(declaration) && ts.findAncestor(declaration, isDeclare) !== undefined;
}

function isGlobalThis(node: ts.Node): boolean {
  return isTransparent(node) ? isGlobalThis(node.expression) : ts.isIdentifier(node) && node.text === "globalThis";
}

/** An entry with no name is an `export *`. */
function exportsOf(file: ts.SourceFile): { name?: string; node: ts.Node }[] {
  return file.statements.flatMap((statement): { name?: string; node: ts.Node }[] => {
    if (ts.isExportAssignment(statement)) return [{ name: "default", node: statement.expression }];
    if (ts.isExportDeclaration(statement)) {
      const clause = statement.exportClause;
      if (!clause) return [{ node: statement }];
      return (ts.isNamespaceExport(clause) ? [clause] : clause.elements).map((node) => ({
        name: node.name.text,
        node,
      }));
    }
    const declared: readonly ts.NamedDeclaration[] = ts.isVariableStatement(statement)
      ? statement.declarationList.declarations
      : [statement as ts.DeclarationStatement];
    return declared.flatMap((node) =>
      node.name && ts.isIdentifier(node.name) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export
        ? [{ name: node.name.text, node }]
        : [],
    );
  });
}

export function isImportCall({ expression }: ts.CallExpression): boolean {
  return (
    expression.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(expression) && expression.text === "require")
  );
}

/** Says whether an expression only wraps another and has the same value, as `(x)` and `x as T` do. */
export function isTransparent(node: ts.Node): node is ts.Node & { expression: ts.Expression } {
  return [
    ts.isParenthesizedExpression,
    ts.isAwaitExpression,
    ts.isAsExpression,
    ts.isSatisfiesExpression,
    ts.isNonNullExpression,
  ].some((test) => test(node));
}
