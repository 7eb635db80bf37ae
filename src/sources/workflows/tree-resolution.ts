import { ts, type ResolutionHostFactory } from "ts-morph";
import { ImportResolver, withoutExtension } from "../../typescript/resolve-import.js";

/**
 * Makes the compiler find the tree in memory by whatever name it is imported, since its files on disk and their compiled
 * output may be missing or out of date. It also finds the source of a workspace package that has not been built.
 */
export function treeResolution(treeDir: string): ResolutionHostFactory {
  const resolver = new ImportResolver(treeDir);
  return (host, getOptions) => ({
    resolveModuleNames: (specifiers, importer) =>
      specifiers.map((specifier) => {
        const byCompiler = (name: string): ts.ResolvedModuleFull | undefined =>
          ts.resolveModuleName(name, importer, getOptions(), host).resolvedModule;
        const target = resolver.targetOf(specifier, importer);
        if (target.kind === "server" || target.kind === "client") return byCompiler(withoutExtension(target.path));
        const found = byCompiler(specifier);
        if (found || target.kind !== "file") return found;
        // Another package is written for its own compiler options, so it is not checked against ours.
        const source = byCompiler(target.path);
        return source && { ...source, isExternalLibraryImport: target.isPackage };
      }),
  });
}
