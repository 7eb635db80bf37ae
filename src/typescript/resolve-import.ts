// The one place that says what a specifier means, for `run`, the sandbox, workflows, `export` and code analysis.
import { lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { GENERATED_MARK } from "../model/output.js";
import { isInside } from "../model/paths.js";
import { isFile, isFolder } from "../platform/disk.js";
import { SUPPLIED_MODULES } from "./supplied-modules.js";
import { CompiledOutput } from "./compiled-output.js";
import { aliasesIn, nearestTsconfig } from "./nearest-tsconfig.js";
import { findPackage, isInstalled, packageOf, packagePaths } from "./packages.js";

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

export type ImportTarget =
  /** `path` is the place in the tree that the specifier names, however it gets there. */
  | { kind: "server"; server: string; path: string }
  | { kind: "client"; path: string }
  /** `isPackage` says that the file was reached through a package's name or its `imports`. */
  | { kind: "file"; path: string; isPackage: boolean }
  /** `runtime` is mcp-project itself, and `other` is an installed package or anything else that is not the user's code. */
  | { kind: "runtime" | "other" };

const LINKABLE: ResolveOptions = { extensions: [".ts", ".mts", ".js"], accepts: (path) => /\.[cm]?[jt]s$/.test(path) };
/** A package's entries for `import`, for `require` and for its types are builds of the same code. */
const CONDITIONS = [["import"], ["require"], ["types", "import"]];

/** Says what imports lead to. The tree need not exist. It remembers the tsconfig files that it has read. */
export class ImportResolver {
  readonly #treeDir: string;
  readonly #realTreeDir: string;
  readonly #options: ResolveOptions;
  readonly #compiled = new CompiledOutput();
  readonly #settings = new Map<string, { aliases: Aliases; conditions: string[] }>();

  constructor(treeDir: string, options: ResolveOptions = LINKABLE) {
    this.#treeDir = treeDir;
    this.#realTreeDir = realPath(treeDir);
    this.#options = options;
  }

  targetOf(specifier: string, importer: string): ImportTarget {
    if (SUPPLIED_MODULES.has(specifier)) return { kind: "runtime" };
    if (isBuiltin(specifier)) return { kind: "other" };
    for (const { path, isPackage } of this.#candidates(specifier, importer)) {
      const real = realPath(path);
      const sources = this.#compiled.sourcesOf(real);
      const inTree = [...sources, path, real].map((one) => this.#inTree(one)).find(Boolean);
      if (inTree) return inTree;
      if (isPackage && isInstalled(real)) break;
      const file = findFile(isPackage ? [...sources, real] : [path], specifier, this.#options);
      if (file !== undefined) return { kind: "file", path: file, isPackage };
    }
    return { kind: "other" };
  }

  *#candidates(specifier: string, importer: string): Generator<{ path: string; isPackage: boolean }> {
    if (isPath(specifier)) {
      // The compiler starts from the importer's path as it was reached, and Node from its real path.
      for (const from of new Set([importer, realPath(importer)]))
        for (const path of pathsOf(specifier, from)) yield { path, isPackage: false };
      return;
    }
    const { aliases, conditions } = this.#settingsFor(importer);
    // With `baseUrl`, every specifier has an alias, which must not hide a package unless something is there.
    for (const path of aliases(specifier))
      if (isFolder(path) || findFile([path], specifier, this.#options) || !findPackage(specifier, importer))
        yield { path, isPackage: false };
    for (const more of CONDITIONS)
      for (const path of packagePaths(specifier, importer, ["node", ...conditions, ...more]))
        yield { path: path.replace(/\.d\.([cm]?)ts$/, ".$1js"), isPackage: true };
  }

  #inTree(given: string): ImportTarget | undefined {
    const root = [this.#treeDir, this.#realTreeDir].find((one) => isInside(one, given));
    if (root === undefined) return undefined;
    const path = join(this.#treeDir, relative(root, given));
    const [first = ""] = relative(root, given).split(sep);
    if (withoutExtension(first) === "client") return { kind: "client", path };
    // The user may keep files of their own in the tree's folder, such as an index.ts that re-exports it.
    const file = findFile([path], path, LINKABLE);
    const isUsers = file !== undefined && ![join(root, first, "index.ts"), file].some(isGeneratedFile);
    const isNoServer = /^$|^[^\\/]+\.[cm]?[jt]s$/.test(relative(root, given)) || first === "node_modules";
    return isUsers || isNoServer ? undefined : { kind: "server", server: first, path };
  }

  #settingsFor(importer: string): { aliases: Aliases; conditions: string[] } {
    let settings = this.#settings.get(dirname(importer));
    if (!settings) {
      const tsconfig = nearestTsconfig(importer);
      settings = { aliases: aliasesIn(tsconfig), conditions: tsconfig?.config.compilerOptions?.customConditions ?? [] };
      this.#settings.set(dirname(importer), settings);
    }
    return settings;
  }
}

function isGeneratedFile(path: string): boolean {
  return isFile(path) && readFileSync(path, "utf8").startsWith(`// ${GENERATED_MARK}`);
}

/** Resolves the symbolic links in a path, of which the end, or the target of a link, need not exist. */
export function realPath(path: string, linksLeft = 40): string {
  if (isFile(path) || isFolder(path)) return realpathSync(path);
  if (path === dirname(path)) return path;
  const folder = realPath(dirname(path), linksLeft);
  const own = join(folder, basename(path));
  const isLink = linksLeft > 0 && isFolder(folder) && lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(resolve(folder, readlinkSync(own)), linksLeft - 1) : own;
}

export function isPath(specifier: string): boolean {
  return /^(\.\.?(\/|$)|file:\/\/\/)/.test(specifier) || isAbsolute(specifier);
}

/** Lists the absolute paths that a path or an alias may mean, whether or not they exist. */
function pathsOf(specifier: string, importer: string, aliases?: Aliases): string[] {
  if (!isPath(specifier)) return aliases?.(specifier) ?? [];
  return [specifier.startsWith("file:") ? fileURLToPath(specifier) : resolve(dirname(importer), specifier)];
}

/** Finds the user's file that a path or an alias names. */
export function resolveFile(specifier: string, importer: string, options: ResolveOptions): string | undefined {
  return findFile(pathsOf(specifier, importer, options.aliases), specifier, options);
}

/** The order is the compiler's, so the checked file is the one that runs. */
function findFile(paths: readonly string[], specifier: string, options: ResolveOptions): string | undefined {
  const { extensions, accepts = () => true, exactFirst } = options;
  const candidates = paths.flatMap((path) => {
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

/** Finds the file that `run` loads for a specifier. It leaves any other to Node. */
export function resolveScriptImport(
  specifier: string,
  importer: string,
  aliases: Aliases,
  conditions: readonly string[],
): string | undefined {
  const isUrl = /^(\.\.?(\/|$)|\/|file:)/.test(specifier);
  const name = isUrl ? fileURLToPath(new URL(specifier, pathToFileURL(importer))) : specifier;
  return (
    resolveFile(name, importer, { extensions: [".ts", ".tsx", ".js", ".json"], aliases }) ??
    resolvePackageFile(specifier, importer) ??
    resolveUnbuilt(specifier, importer, conditions)
  );
}

/** Finds the TypeScript file of a workspace package whose entry has not been compiled. Node loads any other entry. */
function resolveUnbuilt(specifier: string, importer: string, conditions: readonly string[]): string | undefined {
  const paths = packagePaths(specifier, importer, conditions).filter((path) => !isInstalled(path));
  const options = { ...LINKABLE, exactFirst: true };
  const file =
    findFile(paths, specifier, options) ??
    findFile(
      paths.flatMap((path) => new CompiledOutput().sourcesOf(path)),
      specifier,
      options,
    );
  return file?.endsWith("ts") ? file : undefined;
}

/** Finds a file inside a package where only `require` would: it is JSON, or its extension was left out. */
function resolvePackageFile(specifier: string, importer: string): string | undefined {
  const name = packageOf(specifier) ?? specifier;
  const found = name === specifier ? undefined : findPackage(specifier, importer);
  if (!found) return undefined;
  const path = join(found.folder, specifier.slice(name.length));
  if (extname(path) === ".json") return isFile(path) ? path : undefined;
  return found.manifest.exports === undefined ? [path, `${path}.js`, `${path}/index.js`].find(isFile) : undefined;
}

export function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, "");
}
