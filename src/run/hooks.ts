// Module hooks for a script. They await nothing, so that they serve both `register` and `registerHooks`.
import { readFileSync, realpathSync } from "node:fs";
import {
  createRequire,
  isBuiltin,
  type LoadHook,
  type ModuleFormat,
  type ResolveFnOutput,
  type ResolveHook,
} from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { builtFile, SUPPLIED_MODULES } from "../platform/installation.js";
import { aliasesIn, nearestTsconfig } from "../typescript/nearest-tsconfig.js";
import { isFile, readText } from "../platform/disk.js";
import { jsonModule, transpile } from "./transpile.js";

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*"']|export\s)/m;
const ENDINGS = [".ts", ".tsx", ".js", ".json", "/index.ts", "/index.tsx", "/index.js"];
const OWN_FILES = `${pathToFileURL(builtFile("")).href}/`;
/** Our hint from `resolve` to `load`. */
const IMPORTED_JSON = "imported-json" as ModuleFormat;

let aliasesOf = aliasesIn(undefined);
let experimentalDecorators = false;

export function initialize(script: string): void {
  const tsconfig = nearestTsconfig(script);
  experimentalDecorators = tsconfig?.config.compilerOptions?.experimentalDecorators === true;
  aliasesOf = aliasesIn(tsconfig);
}

export const resolve: ResolveHook = (specifier, context, next) => {
  const supplied = SUPPLIED_MODULES.get(specifier);
  if (supplied) return { url: pathToFileURL(builtFile(`${supplied}.js`)).href, shortCircuit: true };
  const parent = context.parentURL;
  if (!parent || !isUsers(parent) || isBuiltin(specifier)) return next(specifier, context);

  const isPath = /^(\.\.?(\/|$)|\/|file:)/.test(specifier);
  const target = isPath ? new URL(specifier, parent) : undefined;
  const path = (target ? [fileURLToPath(target)] : aliasesOf(specifier)).flatMap(spellingsOf).find(isFile);
  const found = (file: string): ResolveFnOutput => ({
    url: pathToFileURL(realpathSync.native(file)).href + (target?.search ?? ""),
    format: file.endsWith(".json") && [...context.conditions].includes("import") ? IMPORTED_JSON : undefined,
    shortCircuit: true,
  });
  if (path) return found(path);
  const packaged = isPath ? undefined : requirableFile(specifier, parent);
  return packaged ? found(packaged) : next(specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  if (!url.startsWith("file:")) return next(url, context);
  const path = fileURLToPath(url);
  if (context.format === IMPORTED_JSON) {
    return { format: "module", source: jsonModule(readText(path, "module"), path), shortCircuit: true };
  }
  if (TYPESCRIPT.test(path)) {
    const format = path.endsWith(".cts") ? "commonjs" : "module";
    return {
      format,
      source: transpile(readText(path, "module"), { path, format, experimentalDecorators }),
      shortCircuit: true,
    };
  }
  // A script in JavaScript may use `import` in a CommonJS project, as one in TypeScript may.
  const source = path.endsWith(".js") && isUsers(url) ? new TextDecoder().decode(readFileSync(path)) : "";
  return MODULE_SYNTAX.test(source) ? { format: "module", source, shortCircuit: true } : next(url, context);
};

function isUsers(url: string): boolean {
  if (!url.startsWith("file:") || url.startsWith(OWN_FILES)) return false;
  return TYPESCRIPT.test(url) || !url.includes("/node_modules/");
}

/** In the compiler's order, so that the file that was checked is the one that runs. */
function spellingsOf(path: string): string[] {
  const sources = [path.replace(/\.([cm]?)js$/, ".$1ts"), path.replace(/\.jsx?$/, ".tsx")];
  return [...sources, path, ...ENDINGS.map((ending) => path + ending)];
}

/** A file deep in a package with no `exports`, named as only `require` would take it: without its ending, or JSON. */
function requirableFile(specifier: string, parent: string): string | undefined {
  const name = /^(@[^/]+\/)?[^@#/]+(?=\/)/.exec(specifier)?.[0];
  if (name === undefined) return undefined;
  // Not `require.resolve`, which comes back through these hooks.
  const folders = createRequire(parent).resolve.paths(name) ?? [];
  const folder = folders.find((candidate) => isFile(join(candidate, name, "package.json")));
  if (folder === undefined) return undefined;
  const path = join(folder, specifier);
  if (specifier.endsWith(".json")) return isFile(path) ? path : undefined;
  const { exports } = JSON.parse(readText(join(folder, name, "package.json"), "manifest")) as { exports?: unknown };
  return exports === undefined ? [path, `${path}.js`, `${path}/index.js`].find(isFile) : undefined;
}
