import { transform } from "sucrase";
// @ts-expect-error Sucrase's public API gives no tokens, and the types of its parser are in another folder.
import { parse } from "sucrase/dist/esm/parser/index.js";
import type { File } from "sucrase/dist/types/parser/index.js";
import { messageOf, ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";
import { readText } from "../platform/disk.js";
import { ImportResolver, type ImportTarget } from "./resolve-import.js";

/** Either a new specifier, or an expression that takes the place of a whole `require("…")`. */
export type Link = string | { expression: string };

export interface Linker {
  read(path: string): string;
  link(target: ImportTarget, specifier: string, importer: string): Link;
}

/** Gives the code of the entries and of each user's file that they reach, by path, with every import linked. */
export function linkModules(entries: readonly string[], treeDir: string, { read, link }: Linker): Map<string, string> {
  const modules = new Map(entries.map((path) => [path, ""]));
  const resolver = new ImportResolver(treeDir);
  for (const [path] of modules) {
    const change = (specifier: string): Link => {
      const target = resolver.targetOf(specifier, path);
      if (target.kind === "file" && !modules.has(target.path)) modules.set(target.path, "");
      return link(target, specifier, path);
    };
    try {
      modules.set(path, rewriteImports(read(path), change));
    } catch (error) {
      if (error instanceof ProjectError) throw error;
      throw new ProjectError("type-check", `${shownPath(path)}: ${messageOf(error)}`, "Fix the script.");
    }
  }
  return modules;
}

/** Whether a file imports the tree, itself or through other files of the user's. */
export function reachesTree(file: string, resolver: ImportResolver): boolean {
  const files = new Set([file]);
  for (const path of files)
    for (const specifier of importsIn(readText(path, "module"))) {
      const target = resolver.targetOf(specifier, path);
      if (target.kind === "server" || target.kind === "client") return true;
      if (target.kind === "file") files.add(target.path);
    }
  return false;
}

function importsIn(code: string): string[] {
  const specifiers: string[] = [];
  try {
    rewriteImports(code, (specifier) => (specifiers.push(specifier), specifier));
  } catch {
    // Whoever loads the file reports that it does not parse.
  }
  return specifiers;
}

/** Gives the text of each token, so comments are left out. It throws if the code does not parse. */
export function tokenTexts(code: string, isJsx: boolean): string[] {
  return (parse(code, isJsx, true, false) as File).tokens.map(({ start, end }) => code.slice(start, end));
}

/** Changes each `from "…"`, `import "…"`, `import("…")` and `require("…")`. It throws if the code does not parse. */
export function rewriteImports(code: string, change: (specifier: string) => Link): string {
  const { tokens } = parse(code, false, true, false) as File;
  const texts = tokens.map(({ start, end }) => code.slice(start, end));
  let [result, copied] = ["", 0];
  for (const [i, text] of texts.entries()) {
    if (!/^["']/.test(text)) continue;
    const isCall = texts[i - 1] === "(" && /^[),]$/.test(texts[i + 1] ?? "") && !/^\??\.$/.test(texts[i - 3] ?? "");
    if (!(isCall ? /^(import|require)$/ : /^(import|from)$/).test(texts[isCall ? i - 2 : i - 1] ?? "")) continue;
    const link = change(text.slice(1, -1));
    const [first, last, replacement] =
      typeof link === "string" ? [i, i, text[0] + link + text[0]] : [i - 2, i + 1, link.expression];
    result += code.slice(copied, tokens[first]?.start) + replacement;
    copied = tokens[last]?.end ?? code.length;
  }
  return result + code.slice(copied);
}

/** Strips the types and turns each import into a `require`. Every line stays where it was. */
export function toCommonJs(source: string, filePath?: string): string {
  return transform(source, { transforms: ["typescript", "imports"], disableESTransforms: true, filePath }).code;
}
