// The one place that says what a specifier means, for `run`, the sandbox, workflows, `export` and code analysis.
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isFile, isFolder, readText } from "../platform/disk.js";
import { SUPPLIED_MODULES } from "../platform/installation.js";

/** Gives the absolute paths that a tsconfig.json lets a specifier stand for. */
export type Aliases = (specifier: string) => string[];

export interface ResolveOptions {
  /** The extensions that a specifier may leave out, in the order in which they are tried. */
  extensions: readonly string[];
  aliases?: Aliases;
  /** Rules out the files that the caller cannot load. */
  accepts?(path: string): boolean;
  /** Where both exist, `./a.js` means a.js. Otherwise it means a.ts, as it does to the compiler. */
  exactFirst?: boolean;
}

/** `runtime` is mcp-project itself, and `other` is a package or anything else that is not the user's code. */
export type ImportTarget =
  { kind: "server"; server: string } | { kind: "file"; path: string } | { kind: "client" | "runtime" | "other" };

const LINKABLE: ResolveOptions = { extensions: [".ts", ".mts", ".js"], accepts: (path) => /\.m?[jt]s$/.test(path) };

/** Says what an import leads to in code that we link ourselves. The tree need not exist. */
export function importTarget(specifier: string, importer: string, treeDir: string): ImportTarget {
  if (!specifier.startsWith(".")) return { kind: SUPPLIED_MODULES.has(specifier) ? "runtime" : "other" };
  const [first = ".."] = relative(treeDir, resolve(dirname(importer), specifier)).split(sep);
  if (/^client(\.[jt]s)?$/.test(first)) return { kind: "client" };
  if (first !== "..") return { kind: "server", server: first };
  const path = resolveFile(specifier, importer, LINKABLE);
  return path === undefined ? { kind: "other" } : { kind: "file", path };
}

/** Lists the absolute paths that a specifier may mean, whether or not they exist. */
export function pathsOf(specifier: string, importer: string, aliases?: Aliases): string[] {
  const isPath = /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
  return isPath ? [resolve(dirname(importer), specifier)] : (aliases?.(specifier) ?? []);
}

/** Finds the user's file that a specifier names. The order is the compiler's, so the checked file is the one that runs. */
export function resolveFile(specifier: string, importer: string, options: ResolveOptions): string | undefined {
  const { extensions, aliases, accepts = () => true, exactFirst } = options;
  const candidates = pathsOf(specifier, importer, aliases).flatMap((path) => {
    const indexes = extensions.map((extension) => join(path, `index${extension}`));
    if (/(^|[\\/])\.{0,2}$/.test(specifier)) return indexes;
    const sources = [path.replace(/\.([cm]?)js$/, ".$1ts"), path.replace(/\.jsx?$/, ".tsx")];
    const completed = extensions.map(
      (extension) => (extension === ".json" ? path : withoutExtension(path)) + extension,
    );
    return [...(exactFirst ? [path] : []), ...sources, path, ...completed, ...indexes];
  });
  return candidates.find((path) => accepts(path) && isFile(path));
}

/** Finds a file inside a package where only `require` would: it is JSON, or its extension was left out. */
export function resolvePackageFile(specifier: string, importer: string): string | undefined {
  const name = packageOf(specifier);
  if (name === undefined || name === specifier) return undefined;
  const folder = searchedFolders(name, importer).find((one) => isFile(join(one, name, "package.json")));
  if (folder === undefined) return undefined;
  const path = join(folder, specifier);
  if (extname(path) === ".json") return isFile(path) ? path : undefined;
  const { exports } = JSON.parse(readText(join(folder, name, "package.json"), "manifest")) as { exports?: unknown };
  return exports === undefined ? [path, `${path}.js`, `${path}/index.js`].find(isFile) : undefined;
}

/** Tells a module of Node or of an installed package from an alias of the user's. */
export function isPackage(specifier: string, importer: string): boolean {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? "";
  return isBuiltin(specifier) || searchedFolders(name, importer).some((folder) => isFolder(resolve(folder, name)));
}

/** Gives the npm package that a specifier names, as `zod` for `zod/v4`. */
export function packageOf(specifier: string): string | undefined {
  return /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
}

/** `require.resolve` itself is avoided, because under `run` it would call our own loader hooks again. */
function searchedFolders(name: string, importer: string): string[] {
  return createRequire(importer).resolve.paths(name) ?? [];
}

export function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, "");
}
