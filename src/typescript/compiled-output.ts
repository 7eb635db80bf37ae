import { readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseTsconfig, type TsConfigJsonResolved } from "get-tsconfig";
import { isInside } from "../model/paths.js";

/** A tsconfig says that the files in `output` are compiled from those in `source`. */
interface Build {
  output: string;
  source: string;
}

/** Maps compiled files back to their sources, by the `outDir` and `rootDir` of each tsconfig above them. */
export class CompiledOutput {
  readonly #builds = new Map<string, Build[]>();

  /** Lists the paths that a file may have been compiled from, each with its JavaScript extension. None need exist. */
  sourcesOf(path: string): string[] {
    return this.#buildsAround(dirname(path))
      .filter(({ output }) => isInside(output, path))
      .sort((a, b) => b.output.length - a.output.length)
      .map(({ output, source }) => join(source, relative(output, path)));
  }

  #buildsAround(folder: string): Build[] {
    const builds = this.#builds.get(folder) ?? [
      ...buildsIn(folder),
      ...(folder === dirname(folder) ? [] : this.#buildsAround(dirname(folder))),
    ];
    this.#builds.set(folder, builds);
    return builds;
  }
}

function buildsIn(folder: string): Build[] {
  return tsconfigsIn(folder).flatMap(({ compilerOptions = {}, include, files }) => {
    const { outDir, declarationDir, rootDir } = compilerOptions;
    // Without `rootDir`, TypeScript 6 starts from the tsconfig's folder, and earlier ones from that of all the inputs.
    const inputs = [...(include ?? []), ...(files ?? [])];
    const sources = rootDir === undefined ? [folder, commonFolder(folder, inputs)] : [resolve(folder, rootDir)];
    return [outDir, declarationDir]
      .flatMap((output) => (output === undefined ? [] : resolve(folder, output)))
      .flatMap((output) => sources.flatMap((source) => (isInside(output, source) ? [] : { output, source })));
  });
}

function tsconfigsIn(folder: string): TsConfigJsonResolved[] {
  // A folder that is not there has no build, and neither has a tsconfig that the compiler could not read.
  const orNone = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  return orNone(() => readdirSync(folder).sort())
    .filter((name) => /^tsconfig.*\.json$/.test(name))
    .flatMap((name) => orNone(() => [parseTsconfig(join(folder, name))]));
}

function commonFolder(base: string, patterns: readonly string[]): string {
  const folders = patterns.map((pattern) => resolve(base, pattern.replace(/[^/]*([*?].*|\.[cm]?[jt]sx?)$/, "")));
  let [common = base] = folders;
  while (common !== dirname(common) && !folders.every((one) => isInside(common, one))) common = dirname(common);
  return common;
}
