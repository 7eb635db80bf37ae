import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf, ProjectError } from "../model/errors.js";
import { builtFile } from "../platform/installation.js";
import { cutIndexes, type IndexCuts } from "../typescript/cut-indexes.js";
import { checkNatively, type NativeCheck } from "../typescript/native-check.js";
import { NativeCompiler } from "../typescript/native-compiler.js";
import { aliasesIn, nearestTsconfig } from "../typescript/nearest-tsconfig.js";
import { resolveScriptImport } from "../typescript/resolve-import.js";
import { typeCheckError, type TypeProblem } from "../typescript/type-errors.js";
import type { Script } from "./script.js";

/** Cuts the generated indexes down to what the script, and any other files given, can reach. */
export function cutsFor({ path, text }: Script, others: readonly string[] = []): IndexCuts {
  const aliases = aliasesIn(nearestTsconfig(path));
  return cutIndexes([path, ...others], {
    fileFor: (specifier, importer) => resolveScriptImport(specifier, importer, aliases, ["node", "import"]),
    unsaved: new Map([[path, text]]),
  });
}

/**
 * Throws if the script has type errors. The native compiler passes a clean script quickly. For any other, ts-morph
 * decides, since it can tell which errors count and which tool they are about.
 */
export async function checkTypes(script: Script, lenient: boolean, cuts = cutsFor(script)): Promise<void> {
  const { isClean, texts } = await tryNatively(script, lenient, cuts);
  if (isClean) return;
  const worker = new Worker(builtFile("run-check.js"), { workerData: [script.path, lenient, texts] });
  const [problems] = (await once(worker, "message").catch((cause: unknown) => {
    const reason = `The type check could not finish: ${messageOf(cause)}`;
    throw new ProjectError("type-check", reason, "Skip it with --no-check.", { cause });
  })) as [TypeProblem[]];
  if (problems.length > 0) throw typeCheckError(problems);
}

/** Exported so that tests can tell a quick pass from a slow one. */
export async function tryNatively(script: Script, lenient: boolean, cuts: IndexCuts): Promise<NativeCheck> {
  const own = [script.path, script.text] as const;
  let [read, texts] = [cuts.files, new Map([...cuts.texts, own])];
  const textsFor = (files: readonly string[]): Map<string, string> => {
    if (texts.size > 1 && files.some((file) => !read.has(file))) {
      const wider = cutsFor(script, [...read, ...files]);
      [read, texts] = [wider.files, new Map([...wider.texts, own])];
    }
    return texts;
  };
  let compiler: NativeCompiler | undefined;
  try {
    compiler = new NativeCompiler();
    return await checkNatively(compiler, script.path, { lenient, textsFor });
  } catch {
    // There is no native compiler for this platform, or it failed. Nothing has confirmed the cuts, so none is used.
    return { isClean: false, texts: new Map([own]) };
  } finally {
    compiler?.close();
  }
}
