import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { LOCK_FILE } from "../model/lock.js";
import { isInside } from "../model/paths.js";
import { isFile } from "../platform/disk.js";
import { ANY_CODE } from "./module-graph.js";
import { declaredRange, findPackage, isLocalRange, mayUseTree, packageOf } from "./packages.js";
import { ImportResolver, isPath, realPath, withoutExtension, type ImportTarget } from "./resolve-import.js";

/** What an import stands for, where it is not a file of the user's. */
export type ImportMeaning =
  | { kind: "server"; server: string }
  | { kind: "tool-file"; server: string; name: string }
  | { kind: "type-file"; server: string }
  | { kind: "client" }
  /** A bundler's alias, or a dependency that is not installed. Its exports are matched to tools by name. */
  | { kind: "alias"; isDependency: boolean }
  /** Code that cannot be read, and may call any tool. */
  | { kind: "untraced"; reason: string };

/** Says how the imports of code that is only read relate to the tree. */
export class TreeImports {
  readonly #treeDir: string;
  readonly #servers: readonly string[];
  readonly #resolver: ImportResolver;
  readonly #targets = new Map<string, ImportTarget>();
  readonly #meanings = new Map<string, ImportMeaning | undefined>();
  readonly #mayUseTree = new Map<string, boolean>();

  constructor(treeDir: string, servers: readonly string[]) {
    this.#treeDir = treeDir;
    this.#servers = servers;
    this.#resolver = new ImportResolver(treeDir, ANY_CODE);
  }

  /** Whether a file is part of the tree, or is compiled from it. */
  isOfTree(path: string): boolean {
    const { kind } = this.#targetOf(path, path);
    const [first = ""] = relative(this.#treeDir, path).split(sep);
    return kind === "server" || kind === "client" || this.#servers.includes(first);
  }

  fileFor(specifier: string, importer: string): string | undefined {
    const target = this.#targetOf(specifier, importer);
    return target.kind === "file" ? target.path : undefined;
  }

  meaningOf(specifier: string, importer: string): ImportMeaning | undefined {
    return remembered(this.#meanings, `${importer}\0${specifier}`, () => {
      const target = this.#targetOf(specifier, importer);
      if (target.kind === "client") return { kind: "client" };
      if (target.kind === "runtime")
        return specifier.endsWith("/runtime") && isCopyOfClient(importer) ? COPY_OF_TREE : undefined;
      if (!("path" in target)) return this.#meaningOfPackage(specifier, importer);
      const [server = "", name = "index", ...deeper] = withoutExtension(relative(this.#treeDir, target.path)).split(
        sep,
      );
      if (deeper.length > 0) return { kind: "type-file", server };
      return name === "index" ? { kind: "server", server } : { kind: "tool-file", server, name };
    });
  }

  /** Lists the servers that a specifier with this start and end may name. An `undefined` stands for every server. */
  serversBehindComputed(start: string, end: string, importer: string): (string | undefined)[] {
    const example = `${start}_${end}`;
    const target = this.#targetOf(example, importer);
    if (target.kind === "server") return [this.#servers.includes(target.server) ? target.server : undefined];
    if (/\.(json|css|md|svg|png|ya?ml)$/.test(end)) return [];
    if (isPath(start))
      return isInside(resolve(dirname(importer), dirname(`${start}_`)), this.#treeDir) ? [undefined] : [];
    const hasName = packageOf(example) !== undefined && packageOf(example) === packageOf(start);
    return hasName && this.#meaningOfPackage(start, importer) === undefined ? [] : [undefined];
  }

  #meaningOfPackage(specifier: string, importer: string): ImportMeaning | undefined {
    if (isPath(specifier) || isBuiltin(specifier)) return undefined;
    const name = packageOf(specifier) ?? specifier;
    const found = findPackage(specifier, importer);
    if (found) {
      const mayCall = remembered(this.#mayUseTree, found.folder, () => mayUseTree(found, realPath(this.#treeDir)));
      const isCode = !/\.(json|css)$/.test(specifier);
      return mayCall && isCode
        ? { kind: "untraced", reason: `The package ${name} may call tools, and its source was not found` }
        : undefined;
    }
    const range = declaredRange(name, importer);
    if (range === "*" || isLocalRange(range ?? ""))
      return { kind: "untraced", reason: `The workspace package ${name} is not installed` };
    const server = specifier.split(/[#/]/).find((segment) => this.#servers.includes(segment));
    return server === undefined ? { kind: "alias", isDependency: range !== undefined } : { kind: "server", server };
  }

  #targetOf(specifier: string, importer: string): ImportTarget {
    return remembered(this.#targets, `${dirname(importer)}\0${specifier}`, () =>
      this.#resolver.targetOf(specifier, importer),
    );
  }
}

const COPY_OF_TREE: ImportMeaning = { kind: "untraced", reason: "The file holds a bundled or copied tree" };

/** A client.ts beside a lock file belongs to another tree. Any other file that makes a client may be a copy of ours. */
function isCopyOfClient(path: string): boolean {
  return isFile(path) && !isFile(join(dirname(path), LOCK_FILE)) && /\bcreateClient\b/.test(readFileSync(path, "utf8"));
}

function remembered<T>(cache: Map<string, T>, key: string, compute: () => T): T {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as T;
}
