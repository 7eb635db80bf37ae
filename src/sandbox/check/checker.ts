import { Project, ts } from "ts-morph";
import { loosenUnknown } from "../../typescript/loosen.js";
import type { Snippet, SnippetError } from "./snippet.js";

const SNIPPET = "/snippet.ts";
const MAX_FILES_KEPT = 2_000;
/** These options check a call's arguments strictly, but are lenient about the rest of an agent's script. */
const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strict: false,
  strictNullChecks: true,
  // Without it, `const rows = []` could never be pushed to.
  noImplicitAny: true,
  types: [],
  noLib: true,
  noEmit: true,
};
/** Errors for reading a possibly absent or unknown value. Such a read usually works, or fails clearly when run. */
const RISKY_READ = new Set([2531, 2532, 2533, 2571, 18046, 18047, 18048, 18049]);
/** The parts of the language's library that QuickJS lacks. Renaming their declarations makes a use fail the check. */
const NOT_IN_THE_ENGINE = /\bdeclare var Atomics\b/g;
/** An unknown value may well fit, and a bigint is sent as an exact JSON number. */
const HARMLESS_MISMATCH =
  /type 'unknown' is not assignable|type '(?:bigint|-?\d+n)' is not assignable to type '[^']*\bnumber\b/i;
const isImplicitType = (code: number): boolean => (code >= 7000 && code < 7100) || code === 2683;

/** Returns a checker that is quick to call again, because it parses the library and each tool's file only once. */
export function snippetChecker(): (snippet: Snippet) => SnippetError[] {
  const project = new Project({
    useInMemoryFileSystem: true,
    compilerOptions: { lib: ["lib.es2024.d.ts"], types: [] },
  });
  project.createSourceFile("empty.ts");
  const libraries = project
    .getProgram()
    .compilerObject.getSourceFiles()
    .filter((file) => file.isDeclarationFile);
  const parse = (path: string, text: string): ts.SourceFile => ts.createSourceFile(path, text, ts.ScriptTarget.ESNext);
  const library = parse(
    "/library.d.ts",
    libraries
      .map(({ text }) => text.replace(/^\/\/\/.*/gm, "").replace(NOT_IN_THE_ENGINE, "$&NotInTheSandbox"))
      .join("\n"),
  );
  const parsed = new Map<string, { text: string; file: ts.SourceFile }>();

  return ({ code, aliases, files }) => {
    if (parsed.size > MAX_FILES_KEPT) parsed.clear();
    const snippet = parse(SNIPPET, `(${code});export {};${aliases}`);
    const sources = new Map([library, snippet].map((file) => [file.fileName, file]));
    for (const [path, text] of Object.entries(files)) {
      if (parsed.get(path)?.text !== text) parsed.set(path, { text, file: parse(path, loosenUnknown(text)) });
      sources.set(path, parsed.get(path)?.file as ts.SourceFile);
    }
    const program = ts.createProgram([...sources.keys()], OPTIONS, {
      getSourceFile: (path) => sources.get(path),
      fileExists: (path) => sources.has(path),
      readFile: () => undefined,
      writeFile: () => {},
      getDefaultLibFileName: () => library.fileName,
      getCurrentDirectory: () => "/",
      getCanonicalFileName: (path) => path,
      useCaseSensitiveFileNames: () => true,
      getNewLine: () => "\n",
    });
    const syntax = program.getSyntacticDiagnostics(snippet);
    return (syntax.length > 0 ? syntax : program.getSemanticDiagnostics(snippet))
      .filter(
        (error) =>
          error.category === ts.DiagnosticCategory.Error && !RISKY_READ.has(error.code) && !isImplicitType(error.code),
      )
      .map(({ start = 0, messageText }) => ({
        line: snippet.getLineAndCharacterOfPosition(start).line + 1,
        message: ts.flattenDiagnosticMessageText(messageText, "\n"),
      }))
      .filter(({ message }) => !HARMLESS_MISMATCH.test(message));
  };
}
