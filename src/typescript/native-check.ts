import { readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { ts } from "ts-morph";
import { decodeLossy } from "../model/encoding.js";
import { GENERATED_MARK } from "../model/output.js";
import { builtFile } from "../platform/installation.js";
import { checkOptions, UNTYPED_PACKAGE, type UserConfig } from "./check-options.js";
import { loosenLearned, loosenUnknown } from "./loosen.js";
import type { NativeCompiler } from "./native-compiler.js";
import { nearestTsconfig } from "./nearest-tsconfig.js";
import { isInstalled } from "./packages.js";

export interface NativeCheckOptions {
  lenient: boolean;
  /** Gives the texts that stand in for files on disk, suited to these files of the user's and all that they import. */
  textsFor(files: readonly string[]): ReadonlyMap<string, string>;
}

export interface NativeCheck {
  /** It is false if there is any error in the user's files, even one that `checkScript` would pass over. */
  isClean: boolean;
  texts: ReadonlyMap<string, string>;
}

interface Program {
  id: { snapshot: number; project: number };
  files: string[];
}

const ERROR = 1 satisfies ts.DiagnosticCategory.Error;
const FORCE_MODULES = 3 satisfies ts.ModuleDetectionKind.Force;

/** Checks a script with the native compiler, under the options that `checkScript` uses. */
export async function checkNatively(
  compiler: NativeCompiler,
  script: string,
  { lenient, textsFor }: NativeCheckOptions,
): Promise<NativeCheck> {
  const { compilerOptions, declarations } = checkOptions(script, await readUserConfig(compiler, script), lenient);
  const rootFiles = [script, ...declarations.map((path) => resolve(path))];
  const open = (texts: ReadonlyMap<string, string>): Promise<Program> =>
    openProgram(compiler, rootFiles, compilerOptions, texts);
  const generated = new Map<string, string | undefined>();
  const generatedText = (path: string): string | undefined => {
    if (!generated.has(path)) {
      const text = /(?<!\.d)\.ts$/.test(path) && path !== script ? decodeLossy(readFileSync(path)) : "";
      generated.set(path, text.startsWith(`// ${GENERATED_MARK}`) ? text : undefined);
    }
    return generated.get(path);
  };
  const usersFiles = ({ files }: Program): string[] =>
    files.filter((path) => path === script || (isUsersFile(path) && generatedText(path) === undefined));

  const guess = textsFor(rootFiles);
  let program = await open(guess);
  // The compiler may reach more files than the loader does, as through `/// <reference>` or a package's types.
  const texts = textsFor(usersFiles(program));
  if (texts !== guess) program = await open(texts);
  if (lenient) {
    const loosened = program.files.flatMap((path) => {
      const text = generatedText(path);
      return text === undefined ? [] : [[path, loosenUnknown(loosenLearned(text))] as const];
    });
    program = await open(new Map([...loosened, ...texts]));
  }

  const sources = usersFiles(program).filter((path) => path === script || !/\.d\.[cm]?ts$/.test(path));
  const facts = await Promise.all(
    sources.map((file) => compiler.request("getSourceFileMetadata", { ...program.id, file })),
  );
  const files = sources.filter((path, at) => path === script || !facts[at]?.isFromExternalLibrary);
  const diagnostics = await Promise.all([
    compiler.request("getSyntacticDiagnostics", { ...program.id, files }),
    compiler.request("getSemanticDiagnostics", { ...program.id, files }),
  ]);
  const hasError = diagnostics.flat().some((one) => one?.category === ERROR && one.code !== UNTYPED_PACKAGE);
  return { isClean: files.includes(script) && !hasError, texts };
}

function isUsersFile(path: string): boolean {
  return !isInstalled(path) && !path.endsWith(".json") && !path.startsWith(builtFile("") + sep);
}

async function readUserConfig(compiler: NativeCompiler, script: string): Promise<UserConfig | undefined> {
  const found = nearestTsconfig(script);
  if (!found) return undefined;
  const params = { json: found.config, configDirectory: dirname(found.path) };
  const { options, fileNames } = await compiler.request("parseJsonConfigFileContent", params);
  return { found, options: options as ts.CompilerOptions, fileNames };
}

async function openProgram(
  compiler: NativeCompiler,
  rootFiles: readonly string[],
  { baseUrl, paths, ...options }: ts.CompilerOptions,
  texts: ReadonlyMap<string, string>,
): Promise<Program> {
  // This compiler has no `baseUrl`, and a last pattern does the same.
  const anyName = baseUrl === undefined ? {} : { "*": [...(paths?.["*"] ?? []), join(baseUrl, "*")] };
  const compilerOptions = { ...options, paths: { ...paths, ...anyName }, moduleDetection: FORCE_MODULES };
  const { snapshot, projects } = await compiler.request("createSnapshot", {
    createPrograms: [{ rootFiles, compilerOptions }],
    fileSystem: { kind: "layer", files: Object.fromEntries(texts) },
  });
  const id = { snapshot, project: projects[0]?.handle ?? 0 };
  return { id, files: (await compiler.request("getSourceFileNames", id)).map((path) => resolve(path)) };
}
