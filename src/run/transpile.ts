import { basename, dirname } from "node:path";
import { transform } from "sucrase";
import { requireOwn } from "../platform/installation.js";
import { messageOf } from "../model/errors.js";
import { GENERATED_MARK } from "../model/output.js";

export interface TranspileOptions {
  path: string;
  format: "module" | "commonjs";
  experimentalDecorators: boolean;
}

/** Sucrase cannot compile namespaces, decorators, `accessor` or `using`. A false match here only costs time. */
const NEEDS_COMPILER =
  /^(?![ \t]*(?:\/?\*|\/\/)).*?(?:\b(?:namespace [\w$.]+\s*\{|using [\w$]+ *[=:]|accessor [\w$#]+ *[=:;])|(?:^|[\s(])@[\w$])/m;

/** Compiles TypeScript to JavaScript whose stack traces give the line numbers of the source. */
export function transpile(source: string, options: TranspileOptions): string {
  // A generated file holds only erasable syntax, whatever a server's descriptions look like.
  if (source.startsWith(`// ${GENERATED_MARK}`)) return stripTypes(source, options);
  const needsCompiler = options.path.endsWith(".tsx") || NEEDS_COMPILER.test(source);
  const code = needsCompiler ? compile(source, options) : stripTypes(source, options);
  return options.format === "module" ? code + commonJsNames(code, options.path) : code;
}

/** Sucrase keeps each line where it was, so it needs no source map. */
function stripTypes(source: string, options: TranspileOptions): string {
  try {
    const transforms = options.format === "module" ? (["typescript"] as const) : (["typescript", "imports"] as const);
    return transform(source, { transforms: [...transforms], disableESTransforms: true, preserveDynamicImport: true })
      .code;
  } catch {
    // The compiler either knows the syntax or gives the better message.
    return compile(source, options);
  }
}

function compile(source: string, { path, format, experimentalDecorators }: TranspileOptions): string {
  const { ts } = requireOwn("ts-morph") as typeof import("ts-morph");
  const { outputText, diagnostics } = ts.transpileModule(source, {
    fileName: basename(path),
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      module: format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
      jsx: ts.JsxEmit.ReactJSX,
      inlineSourceMap: true,
      experimentalDecorators,
    },
  });
  const problem = diagnostics?.[0];
  if (!problem?.file) return outputText;
  const { line, character } = problem.file.getLineAndCharacterOfPosition(problem.start ?? 0);
  const message = ts.flattenDiagnosticMessageText(problem.messageText, "\n");
  throw new SyntaxError(`${path}:${line + 1}:${character + 1} - ${message}`);
}

/** Node's types let any file use `require`, `__dirname` and `__filename`, so a file that does is given them. */
function commonJsNames(code: string, path: string): string {
  const values = {
    require: `process.getBuiltinModule("module").createRequire(${JSON.stringify(path)})`,
    __dirname: JSON.stringify(dirname(path)),
    __filename: JSON.stringify(path),
  };
  const declares = (name: string): boolean =>
    new RegExp(`\\b(?:const|let|var|function|import)\\s+(?:\\{[^}]*)?\\b${name}\\b`).test(code);
  const wanted = Object.entries(values).filter(([name]) => new RegExp(`\\b${name}\\b`).test(code) && !declares(name));
  if (wanted.length === 0) return "";
  // An import is hoisted, so it can stand at the end and move no line.
  const text = wanted.map(([name, value]) => `export const ${name} = ${value};`).join("");
  const url = `data:text/javascript,${encodeURIComponent(text)}`;
  return `\nimport { ${wanted.map(([name]) => name).join(", ")} } from ${JSON.stringify(url)};`;
}

/** Makes a module of a JSON file, as the compiler types it: the value is the default export, and each key a named one. */
export function jsonModule(text: string, path: string): string {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path} is not valid JSON: ${messageOf(error)}`);
  }
  const keys = typeof value === "object" && value !== null && !Array.isArray(value) ? Object.keys(value) : [];
  const named = keys
    .filter((key) => key !== "default" && /^[A-Za-z_$][\w$]*$/.test(key))
    .map((key, index) => `const key${index} = value.${key}; export { key${index} as ${key} };`);
  return [`const value = JSON.parse(${JSON.stringify(text)});`, "export default value;", ...named].join("\n");
}
