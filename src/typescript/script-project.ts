import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Project, ts, type FileSystemHost, type ResolutionHostFactory } from "ts-morph";
import { decodeLossy } from "../model/encoding.js";
import { GENERATED_MARK } from "../model/output.js";
import { isFile } from "../platform/disk.js";
import { builtFile, requireOwn, SUPPLIED_MODULES } from "../platform/installation.js";
import { loosenLearned, loosenUnknown } from "./loosen.js";
import { aliasesIn, nearestTsconfig } from "./nearest-tsconfig.js";

export interface ScriptProject {
  project: Project;
  /** The user's tsconfig.json turns null checks off, so their other files were not written to pass ours. */
  lax: boolean;
}

/** These match the loader: every file is an ES module, compiled alone, and may be imported by any of its usual names. */
const FIXED_OPTIONS: ts.CompilerOptions = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ["node"],
  jsx: ts.JsxEmit.ReactJSX,
  isolatedModules: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  allowJs: true,
  checkJs: true,
  skipLibCheck: true,
  noEmit: true,
};

/** Opens a script and its imports for a strict check. The user's tsconfig.json gives mainly paths, libs and types. */
export function openScriptProject(
  script: string,
  lenient = false,
  unsaved: ReadonlyMap<string, string> = new Map(),
  resolutionHost?: ResolutionHostFactory,
): ScriptProject {
  const user = readUserConfig(script);
  const options = user?.options ?? {};
  const unlessOff = (flag: boolean | undefined): boolean => flag ?? options.strict ?? true;
  // The browser's types are slow to load, so they come only with a tsconfig.json that implies them.
  const libs = user ? (options.lib ?? ["lib.dom.d.ts"]) : [];
  const project = new Project({
    resolutionHost,
    compilerOptions: {
      ...FIXED_OPTIONS,
      lib: ["lib.esnext.d.ts", ...libs.filter((name) => name.startsWith("lib.dom"))],
      types: ["node", ...(options.types ?? [])],
      // Putting this root first makes every `/// <reference types="node" />` resolve to the same copy.
      typeRoots: [nodeTypesRoot(script), ...(user ? typeRootsOf(user) : [])],
      baseUrl: options.baseUrl,
      paths: { ...user?.paths, ...suppliedPaths() },
      experimentalDecorators: options.experimentalDecorators,
      noImplicitAny: !lenient && unlessOff(options.noImplicitAny),
      useUnknownInCatchVariables: unlessOff(options.useUnknownInCatchVariables),
      strictPropertyInitialization: unlessOff(options.strictPropertyInitialization),
    },
  });
  decodeAsTheLoader(project.getFileSystem());
  for (const [path, text] of unsaved) project.createSourceFile(path, text, { overwrite: true });
  for (const path of [script, ...(user?.declarations ?? [])]) if (!unsaved.has(path)) project.addSourceFileAtPath(path);
  forceModules(project);
  if (lenient) loosenResults(project);
  return { project, lax: !unlessOff(options.strictNullChecks) };
}

/** ts-morph reads every file as UTF-8, but the text that is checked must be the text that runs. */
function decodeAsTheLoader(host: FileSystemHost): void {
  const readOrThrow = host.readFileSync.bind(host);
  host.readFileSync = (path) => (isFile(path) ? decodeLossy(readFileSync(path)) : readOrThrow(path));
}

export function isGenerated(file: ts.SourceFile): boolean {
  return file.text.startsWith(`// ${GENERATED_MARK}`);
}

function loosenResults(project: Project): void {
  for (const file of project.getProgram().compilerObject.getSourceFiles().filter(isGenerated)) {
    const loosened = loosenUnknown(loosenLearned(file.text));
    if (loosened !== file.text) project.createSourceFile(file.fileName, loosened, { overwrite: true });
  }
}

/** ts-morph parses without regard to `moduleDetection`, so a file with no import or export gets one, in memory. */
function forceModules(project: Project): void {
  for (const file of project.getProgram().compilerObject.getSourceFiles()) {
    if (file.isDeclarationFile || !/\.([cm]?ts|tsx)$/.test(file.fileName) || ts.isExternalModule(file)) continue;
    project.createSourceFile(file.fileName, `${file.text}\nexport {};`, { overwrite: true });
  }
}

interface UserConfig {
  folder: string;
  options: ts.CompilerOptions;
  /** The targets are absolute, since they may come from an extended file in another folder. */
  paths: ts.MapLike<string[]>;
  /** The project's own .d.ts files, which declare its globals. */
  declarations: string[];
}

function readUserConfig(script: string): UserConfig | undefined {
  const found = nearestTsconfig(script);
  if (!found) return undefined;
  const folder = dirname(found.path);
  const { options, fileNames } = ts.parseJsonConfigFileContent(found.config, ts.sys, folder);
  const aliasesOf = aliasesIn(found);
  return {
    folder,
    options,
    paths: Object.fromEntries(Object.keys(options.paths ?? {}).map((pattern) => [pattern, aliasesOf(pattern)])),
    declarations: fileNames.filter((name) => name.endsWith(".d.ts") && ts.sys.fileExists(name)),
  };
}

function suppliedPaths(): ts.MapLike<string[]> {
  return Object.fromEntries([...SUPPLIED_MODULES].map(([specifier, name]) => [specifier, [builtFile(`${name}.d.ts`)]]));
}

function typeRootsOf({ folder, options }: UserConfig): string[] {
  return options.typeRoots ?? [join(folder, "node_modules/@types"), join(folder, "node_modules")];
}

/** The project's own types describe the Node that it runs on, so they come before ours. */
function nodeTypesRoot(script: string): string {
  const manifest = "@types/node/package.json";
  const rootOf = (path: string): string => dirname(dirname(path));
  try {
    return rootOf(createRequire(script).resolve(manifest));
  } catch {
    return rootOf(requireOwn.resolve(manifest));
  }
}
