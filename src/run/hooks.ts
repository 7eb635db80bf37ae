// Node's loader hooks for a script. They await nothing, so that they work with both `register` and `registerHooks`.
import { readFileSync, realpathSync } from "node:fs";
import { isBuiltin, type LoadHook, type ModuleFormat, type ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { decodeLossy } from "../model/encoding.js";
import { builtFile } from "../platform/installation.js";
import { SUPPLIED_MODULES } from "../typescript/supplied-modules.js";
import { aliasesIn, nearestTsconfig } from "../typescript/nearest-tsconfig.js";
import type { IndexCuts } from "../typescript/cut-indexes.js";
import { resolveScriptImport } from "../typescript/resolve-import.js";
import { readText } from "../platform/disk.js";
import type { Script } from "./script.js";
import { jsonModule, transpile } from "./transpile.js";

/** What `run` worked out before the script starts. */
export interface LoadPlan {
  script: Script;
  cuts: IndexCuts;
}

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*"']|export\s)/m;
const OWN_FILES = `${pathToFileURL(builtFile("")).href}/`;
/** With this made-up format, `resolve` tells `load` that a JSON file is imported and not required. */
const IMPORTED_JSON = "imported-json" as ModuleFormat;
/** A cut index has a URL of its own, so any import that the plan did not foresee gets the whole one. */
const CUT = "?cut";

let plan: LoadPlan | undefined;
let aliases = aliasesIn(undefined);
let experimentalDecorators = false;

export function initialize(given: { entry: string; plan?: LoadPlan }): void {
  plan = given.plan;
  const tsconfig = nearestTsconfig(given.entry);
  experimentalDecorators = tsconfig?.config.compilerOptions?.experimentalDecorators === true;
  aliases = aliasesIn(tsconfig);
}

export const resolve: ResolveHook = (specifier, context, next) => {
  const supplied = SUPPLIED_MODULES.get(specifier);
  if (supplied) return { url: pathToFileURL(builtFile(`${supplied}.js`)).href, shortCircuit: true };
  // A script from stdin is not on disk, where Node would look for it.
  if (plan && specifier === pathToFileURL(plan.script.path).href) return { url: specifier, shortCircuit: true };
  const parent = context.parentURL;
  if (!parent || !isUsersCode(parent) || isBuiltin(specifier)) return next(specifier, context);

  const file = resolveScriptImport(specifier, fileURLToPath(parent), aliases, [...context.conditions]);
  if (!file) return next(specifier, context);
  const query = /^(\.|\/|file:)/.test(specifier) ? new URL(specifier, parent).search : "";
  return {
    url: pathToFileURL(realpathSync.native(file)).href + (query || (mayBeCut(specifier, parent) ? CUT : "")),
    format: file.endsWith(".json") && [...context.conditions].includes("import") ? IMPORTED_JSON : undefined,
    shortCircuit: true,
  };
};

export const load: LoadHook = (url, context, next) => {
  if (!url.startsWith("file:")) return next(url, context);
  const path = fileURLToPath(url);
  if (context.format === IMPORTED_JSON) {
    return { format: "module", source: jsonModule(readText(path, "module"), path), shortCircuit: true };
  }
  if (TYPESCRIPT.test(path)) {
    const format = path.endsWith(".cts") ? "commonjs" : "module";
    const cut = url.endsWith(CUT) ? plan?.cuts.texts.get(path) : undefined;
    const text = path === plan?.script.path ? plan.script.text : (cut ?? readText(path, "module"));
    const source = transpile(text, { path, format, experimentalDecorators });
    return { format, source, shortCircuit: true };
  }
  if (!/\.[cm]?js$/.test(path) || !isUsersCode(url)) return next(url, context);
  const bytes = readFileSync(path);
  const source = decodeLossy(bytes);
  // A script in JavaScript may use `import` in a CommonJS project, as one in TypeScript may.
  const isModule = path.endsWith(".js")
    ? context.format === "module" || MODULE_SYNTAX.test(source)
    : path.endsWith(".mjs");
  if (isModule) return { format: "module", source, shortCircuit: true };
  // CommonJS from a hook gets a reduced `require`, so Node loads it unless it is UTF-16, which Node cannot read.
  return getBOMEncoding(bytes)?.startsWith("utf-16")
    ? { format: "commonjs", source, shortCircuit: true }
    : next(url, context);
};

function mayBeCut(specifier: string, parent: string): boolean {
  const importer = fileURLToPath(parent);
  const isWholeBarrel = plan?.cuts.barrels.has(importer) && !parent.endsWith(CUT);
  return !isWholeBarrel && (plan?.cuts.imports.get(importer)?.has(specifier) ?? false);
}

function isUsersCode(url: string): boolean {
  if (!url.startsWith("file:") || url.startsWith(OWN_FILES)) return false;
  return TYPESCRIPT.test(url) || !url.includes("/node_modules/");
}
