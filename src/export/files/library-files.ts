import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { builtFile } from "../../platform/installation.js";
import type { Files } from "../../model/output.js";

const IMPORT = /(?<=(?:\bfrom |\bimport\(|^import )["'])[^"'\n]+(?=["'])/gm;

function importsOf(code: string): string[] {
  return code.match(IMPORT) ?? [];
}

export function mapImports(code: string, change: (specifier: string) => string): string {
  return code.replace(IMPORT, change);
}

/** The files of our own source that these files reach under `lib/`, and no others. */
export function libraryFiles(own: Files): Files {
  const files: Files = new Map(own);
  for (const [path, text] of files) {
    for (const specifier of path.endsWith(".ts") ? importsOf(text) : []) {
      const target = posix.join(posix.dirname(path), specifier).replace(/\.js$/, ".ts");
      if (specifier.startsWith(".") && target.startsWith("lib/") && !files.has(target))
        files.set(target, readFileSync(join(builtFile("source"), target.slice("lib/".length)), "utf8"));
    }
  }
  return new Map([...files].filter(([path]) => !own.has(path)));
}

/** The packages that these files import. */
export function packagesIn(files: Files): string[] {
  const specifiers = [...files].flatMap(([path, text]) => (path.endsWith(".ts") ? importsOf(text) : []));
  return [...new Set(specifiers.flatMap((one) => /^(?!node:)(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(one) ?? []))].sort();
}
