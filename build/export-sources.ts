import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import ts from "typescript";
import type { LibraryGraph } from "../src/export/files/library.js";
import { packageOf } from "../src/typescript/packages.js";

const ENTRIES = "export/shipped/entries.ts";

/** Stores the sources that `export` copies, so that an export runs the same code as we do. */
export function writeExportSources(sourceDir: string, outDir: string): void {
  mkdirSync(outDir, { recursive: true });
  writeFileSync(join(outDir, "export-sources.json"), JSON.stringify(libraryGraph(sourceDir)));
}

/** Follows every import of the entries. Type-only imports count, because an export is compiled by tsc. */
export function libraryGraph(sourceDir: string): LibraryGraph {
  const read = (path: string): string => readFileSync(join(sourceDir, path), "utf8");
  const resolve = (specifier: string, importer: string): string => {
    const path = posix.join(posix.dirname(importer), specifier).replace(/\.js$/, ".ts");
    if (path.endsWith(".ts") && !path.startsWith("../") && existsSync(join(sourceDir, path))) return path;
    throw new Error(`${importer} imports ${specifier}, which is not a source file that an export can hold.`);
  };

  const graph: LibraryGraph = { entries: {}, modules: {} };
  for (const statement of ts.createSourceFile(ENTRIES, read(ENTRIES), ts.ScriptTarget.Latest).statements) {
    const { exportClause, moduleSpecifier } = statement as ts.ExportDeclaration;
    if (!exportClause || !ts.isNamedExports(exportClause) || !moduleSpecifier || !ts.isStringLiteral(moduleSpecifier))
      throw new Error(`${ENTRIES} may hold only statements of the form: export { name } from "./module.js"`);
    for (const { name, propertyName = name } of exportClause.elements)
      graph.entries[name.text] = { path: resolve(moduleSpecifier.text, ENTRIES), exported: propertyName.text };
  }

  const paths = new Set(Object.values(graph.entries).map(({ path }) => path));
  for (const path of paths) {
    const text = read(path);
    const specifiers = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    const imports = specifiers.filter((one) => one.startsWith(".")).map((one) => resolve(one, path));
    graph.modules[path] = { text, imports, packages: specifiers.flatMap((one) => packageOf(one) ?? []) };
    for (const imported of imports) paths.add(imported);
  }
  return graph;
}
