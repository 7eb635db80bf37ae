import { statSync } from "node:fs";
import { dirname, extname, relative } from "node:path";
import { Project, ts } from "ts-morph";
import { ProjectError } from "../model/errors.js";
import { GENERATED_MARK } from "../model/output.js";
import { aliasesIn, nearestTsconfig } from "./nearest-tsconfig.js";
import { pathsOf, resolveFile, type Aliases } from "./resolve-import.js";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const TYPED = {
  strict: true,
  lib: ["lib.es2022.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const COMPONENT = /\.(vue|svelte)$/i;
const NOT_CODE = ["**/node_modules", "**/.*/**"];

/** Parses a folder of code without running it. Imports of files are followed, and imports of packages are not. */
export class ModuleGraph {
  /** The folder's own files, sorted. */
  readonly files: ts.SourceFile[];
  /** Without `withTypes`, this finds the declaration of a name only within one file. */
  readonly checker: ts.TypeChecker;
  readonly #program: ts.Program;
  readonly #aliases = new Map<string, Aliases>();

  /** `withTypes` lets the checker see across files, which takes longer. */
  constructor(folder: string, isSkipped: (path: string) => boolean = () => false, withTypes = false) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new ProjectError("bad-input", `${relative(".", folder)} is not a folder.`, "Name the folder of the code.");
    const project = new Project({
      compilerOptions: {
        allowJs: true,
        allowNonTsExtensions: true,
        noLib: !withTypes,
        noResolve: !withTypes,
        ...(withTypes && TYPED),
        types: [],
        jsx: ts.JsxEmit.Preserve,
      },
    });
    const own = ts.sys
      .readDirectory(folder, undefined, NOT_CODE)
      .filter((path) => (isCode(path) || COMPONENT.test(path)) && !isSkipped(path));
    const paths = new Set(own.sort());
    for (const path of paths) {
      const scriptKind = COMPONENT.test(path) ? ts.ScriptKind.TS : undefined;
      const file = project.createSourceFile(path, codeIn(path), { overwrite: true, scriptKind });
      for (const { fileName } of ts.preProcessFile(file.getFullText(), true, true).importedFiles) {
        const found = this.#fileFor(fileName, path);
        if (found !== undefined && !isSkipped(found)) paths.add(found);
      }
    }
    this.#program = project.getProgram().compilerObject;
    this.checker = this.#program.getTypeChecker();
    this.files = own
      .flatMap((path) => this.#program.getSourceFile(path) ?? [])
      .filter(({ text }) => !text.startsWith(`// ${GENERATED_MARK}`));
  }

  pathsOf(specifier: string, importer: string): string[] {
    return pathsOf(specifier, importer, this.#aliasesFor(importer));
  }

  imported(specifier: string, importer: ts.SourceFile): ts.SourceFile | undefined {
    const path = this.#fileFor(specifier, importer.fileName);
    return path === undefined ? undefined : this.#program.getSourceFile(path);
  }

  syntaxErrors(file: ts.SourceFile): readonly ts.DiagnosticWithLocation[] {
    return this.#program.getSyntacticDiagnostics(file);
  }

  #fileFor(specifier: string, importer: string): string | undefined {
    const aliases = this.#aliasesFor(importer);
    return resolveFile(specifier, importer, { extensions: EXTENSIONS, aliases, accepts: isCode, exactFirst: true });
  }

  #aliasesFor(importer: string): Aliases {
    const aliases = this.#aliases.get(dirname(importer)) ?? aliasesIn(nearestTsconfig(importer));
    this.#aliases.set(dirname(importer), aliases);
    return aliases;
  }
}

function isCode(path: string): boolean {
  return EXTENSIONS.includes(extname(path).toLowerCase());
}

/** Keeps only the scripts of a Vue or Svelte component. The rest is blanked, so that line numbers stay right. */
function codeIn(path: string): string {
  const text = ts.sys.readFile(path) ?? "";
  if (!COMPONENT.test(path)) return text;
  const pieces = text.split(/(?<=<script\b[^>]*>)([^]*?)(?=<\/script>)/);
  return pieces.map((piece, i) => (i % 2 === 1 ? piece : piece.replace(/[^\n]/g, ""))).join("");
}

export function lineOf(node: ts.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}
