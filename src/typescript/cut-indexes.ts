// A server's index.ts re-exports every tool. The compiler and the loader are given only the lines that a script needs.
import { readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import { decodeLossy } from "../model/encoding.js";
import { nearestNames } from "../model/nearest.js";
import { GENERATED_MARK } from "../model/output.js";
import { moduleUses, NOTHING, type ModuleUses, type NamePath } from "./module-uses.js";
import { isInstalled } from "./packages.js";
import { withoutExtension } from "./resolve-import.js";

export interface IndexCuts {
  /** The shorter text of each index, by path. */
  texts: Map<string, string>;
  /** The user's files that were read. The cuts hold everything that these can reach. */
  files: Set<string>;
  /** The files that hold only re-exports. */
  barrels: Set<string>;
  /** For each importer, the specifiers that may be given a cut index, or a barrel that leads to one. */
  imports: Map<string, Set<string>>;
}

export interface CutOptions {
  fileFor(specifier: string, importer: string): string | undefined;
  /** The text of files that are not on disk. */
  unsaved: ReadonlyMap<string, string>;
}

type Module = ModuleUses & { targets: Map<string, string> };

const INDEX_LINE = /^export (?:type )?\* from "(\.\/[^"\\]+)";\r?$/;
const DECLARED = /^export (?:function|interface|type) ([^\s<(]+)/gm;

/** Cuts each generated index that the entries reach, unless one of them may use all of it. */
export function cutIndexes(entries: readonly string[], options: CutOptions): IndexCuts {
  const cuts: IndexCuts = { texts: new Map(), files: new Set(), barrels: new Set(), imports: new Map() };
  try {
    const { modules, indexes } = readModules(entries, options);
    const wanted = namesWanted(modules);
    for (const [path, text] of indexes) {
      const names = wanted.get(path) ?? new Set();
      if (!names.has(undefined)) cuts.texts.set(path, cutIndex(path, text, names));
    }
    for (const [path, { isBarrel }] of modules) {
      cuts.files.add(path);
      if (isBarrel && cuts.texts.size > 0) cuts.barrels.add(path);
    }
    for (const [path, { targets, isDynamic }] of modules) {
      const toCuts = [...targets].filter(([, target]) => cuts.texts.has(target) || cuts.barrels.has(target));
      if (!isDynamic) cuts.imports.set(path, new Set(toCuts.map(([specifier]) => specifier)));
    }
  } catch {
    // The compiler or the loader reports a file that cannot be read or parsed, and the whole index is always right.
    cuts.texts.clear();
  }
  return cuts;
}

function readModules(
  entries: readonly string[],
  { fileFor, unsaved }: CutOptions,
): { modules: Map<string, Module>; indexes: Map<string, string> } {
  const modules = new Map<string, Module>();
  const indexes = new Map<string, string>();
  // A set visits what is added to it during the loop.
  const paths = new Set(entries);
  for (const path of paths) {
    const text = unsaved.get(path) ?? decodeLossy(readFileSync(path));
    if (text.startsWith(`// ${GENERATED_MARK}`)) {
      if (basename(path) === "index.ts") indexes.set(path, text);
      continue;
    }
    const uses = moduleUses(text, path);
    const targets = new Map<string, string>();
    for (const specifier of uses.uses.keys()) {
      const file = isBuiltin(specifier) ? undefined : fileFor(specifier, path);
      const target = file && realpathSync.native(file);
      if (!target || !/\.[cm]?[jt]sx?$/.test(target) || isInstalled(target)) continue;
      targets.set(specifier, target);
      paths.add(target);
    }
    modules.set(path, { ...uses, targets });
  }
  return { modules, indexes };
}

/** Follows each use through the barrels. Among a file's names, `undefined` stands for all of them. */
function namesWanted(modules: ReadonlyMap<string, Module>): Map<string, Set<string | undefined>> {
  const wanted = new Map<string, Set<string | undefined>>();
  const seen = new Set<string>();
  const want = (file: string | undefined, path: NamePath): void => {
    const key = JSON.stringify([file, path]);
    if (file === undefined || seen.has(key)) return;
    seen.add(key);
    const [name, ...rest] = path;
    wanted.set(file, (wanted.get(file) ?? new Set<string | undefined>()).add(name));
    const module = modules.get(file);
    for (const { specifier, exported, imported } of module?.reexports ?? []) {
      const target = module?.targets.get(specifier);
      if (exported === undefined) want(target, path);
      else if (name === undefined || name === exported) want(target, imported ? [imported, ...rest] : rest);
    }
  };
  for (const [file, { uses, targets, isBarrel }] of modules) {
    for (const [specifier, paths] of uses) for (const path of paths) want(targets.get(specifier), path);
    // A file with code of its own is loaded only once, so it must serve importers that were not read as well.
    if (!isBarrel) want(file, []);
  }
  return wanted;
}

/** Drops the lines of the files that declare none of the names. */
function cutIndex(path: string, text: string, names: ReadonlySet<string | undefined>): string {
  const lines = text.split("\n").map((line) => {
    const file = withoutExtension(INDEX_LINE.exec(line)?.[1] ?? "");
    return { line, file, stem: file.slice(file.lastIndexOf("/") + 1) };
  });
  const exports = lines.filter(({ file }) => file !== "");
  const declared = new Map<string, string[]>();
  const declaredIn = (file: string): string[] => {
    if (!declared.has(file)) {
      const code = decodeLossy(readFileSync(join(dirname(path), `${file}.ts`)));
      declared.set(
        file,
        Array.from(code.matchAll(DECLARED), ([, name = ""]) => name),
      );
    }
    return declared.get(file) ?? [];
  };
  const linesFor = (name: string): typeof lines => {
    // A function or a shared type has a file of its own name, and a tool's own types mostly start with its name.
    const own = exports.filter(({ stem }) => stem === name);
    if (own.length > 0) return own;
    const isType = !/^[a-z]/.test(name);
    const likely = exports.filter(({ stem }) => name.toLowerCase().startsWith(stem.toLowerCase()));
    for (const candidates of isType ? [likely, exports] : [likely]) {
      const found = candidates.find(({ file }) => declaredIn(file).includes(name));
      if (found) return [found];
    }
    // The name may be misspelt, and the compiler can suggest only what it sees.
    const namesOf = ({ file, stem }: (typeof lines)[number]): string[] => (isType ? declaredIn(file) : [stem]);
    const near = nearestNames(name, exports.flatMap(namesOf), 10);
    return exports.filter((one) => namesOf(one).some((other) => near.includes(other)));
  };
  const kept = new Set([...names].flatMap((name = NOTHING) => (name === NOTHING ? [] : linesFor(name))));
  return [...lines.filter((one) => one.file === "" || kept.has(one)).map(({ line }) => line), "export {};"].join("\n");
}
