// The options of a script's check, for both compilers. Nothing here loads a compiler.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { TsConfigResult } from "get-tsconfig";
import type { ts } from "ts-morph";
import { isFile } from "../platform/disk.js";
import { builtFile, requireOwn } from "../platform/installation.js";
import { SUPPLIED_MODULES } from "./supplied-modules.js";
import { aliasesIn } from "./nearest-tsconfig.js";

/** A tsconfig.json, with what a compiler made of it. */
export interface UserConfig {
  found: TsConfigResult;
  options: ts.CompilerOptions;
  fileNames: readonly string[];
}

export interface CheckOptions {
  compilerOptions: ts.CompilerOptions;
  /** The project's own .d.ts files, which declare its globals. */
  declarations: string[];
  /** The user's tsconfig.json turns null checks off, so their other files were not written to pass ours. */
  lax: boolean;
}

/** This is "Could not find a declaration file". It is ignored, because the package is installed and will load. */
export const UNTYPED_PACKAGE = 7016;

/** These match the loader: every file is an ES module, compiled alone, and may be imported by any of its usual names. */
const FIXED_OPTIONS: ts.CompilerOptions = {
  strict: true,
  target: 99 satisfies ts.ScriptTarget.ESNext,
  module: 99 satisfies ts.ModuleKind.ESNext,
  moduleResolution: 100 satisfies ts.ModuleResolutionKind.Bundler,
  customConditions: ["node"],
  jsx: 4 satisfies ts.JsxEmit.ReactJSX,
  isolatedModules: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  allowJs: true,
  checkJs: true,
  skipLibCheck: true,
  noEmit: true,
};

/** The check is strict. The user's tsconfig.json gives mainly paths, libs and types. */
export function checkOptions(script: string, user: UserConfig | undefined, lenient: boolean): CheckOptions {
  const options = user?.options ?? {};
  const unlessOff = (flag: boolean | undefined): boolean => flag ?? options.strict ?? true;
  // The browser's types are slow to load, so they come only with a tsconfig.json that implies them.
  const libs = user ? (options.lib ?? ["lib.dom.d.ts"]) : [];
  const aliasesOf = aliasesIn(user?.found);
  // The targets are made absolute, since they may come from an extended file in another folder.
  const paths = Object.fromEntries(Object.keys(options.paths ?? {}).map((pattern) => [pattern, aliasesOf(pattern)]));
  return {
    compilerOptions: {
      ...FIXED_OPTIONS,
      lib: ["lib.esnext.d.ts", ...libs.filter((name) => name.startsWith("lib.dom"))],
      types: ["node", ...(options.types ?? [])],
      // Putting this root first makes every `/// <reference types="node" />` resolve to the same copy.
      typeRoots: [nodeTypesRoot(script), ...(user ? typeRootsOf(user) : [])],
      baseUrl: options.baseUrl,
      paths: { ...paths, ...suppliedPaths() },
      experimentalDecorators: options.experimentalDecorators,
      noImplicitAny: !lenient && unlessOff(options.noImplicitAny),
      useUnknownInCatchVariables: unlessOff(options.useUnknownInCatchVariables),
      strictPropertyInitialization: unlessOff(options.strictPropertyInitialization),
    },
    declarations: user?.fileNames.filter((name) => name.endsWith(".d.ts") && isFile(name)) ?? [],
    lax: !unlessOff(options.strictNullChecks),
  };
}

function suppliedPaths(): ts.MapLike<string[]> {
  return Object.fromEntries([...SUPPLIED_MODULES].map(([specifier, name]) => [specifier, [builtFile(`${name}.d.ts`)]]));
}

function typeRootsOf({ found, options }: UserConfig): string[] {
  const folder = dirname(found.path);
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
