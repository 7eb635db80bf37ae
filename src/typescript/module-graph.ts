import { statSync } from "node:fs";
import { dirname, extname, relative } from "node:path";
import { Project, ts } from "ts-morph";
import { ProjectError } from "../model/errors.js";
import { GENERATED_MARK } from "../model/output.js";
import { aliasesIn, nearestTsconfig } from "./nearest-tsconfig.js";
import { resolveFile, type Aliases, type ResolveOptions } from "./resolve-import.js";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const TYPED = {
  strict: true,
  lib: ["lib.es2022.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const COMPONENT = /\.(vue|svelte)$/i;
const NOT_CODE = ["**/node_modules", "**/.*/**"];

/** How code that is only read, and never run, names its files. */
export const ANY_CODE: ResolveOptions = { extensions: EXTENSIONS, accepts: isCode, exactFirst: true };

export interface GraphOptions {
  isSkipped?(path: string): boolean;
  /** Lets the checker see across files, which takes longer. */
  withTypes?: boolean;
  /** Finds the file to follow an import to. By default, paths and aliases are followed and packages are not. */
  fileFor?(specifier: string, importer: string): string | undefined;
  /** The text of files that are not on disk. */
  unsaved?: ReadonlyMap<string, string>;
}

/** Parses a folder of code or a list of files, and the files that they import, without running anything. */
export class ModuleGraph {
  /** The files that it started from, sorted. */
  readonly files: ts.SourceFile[];
  /** The other files that those import, at any depth. */
  readonly importedFiles: ts.SourceFile[];
  /** Without `withTypes`, this finds the declaration of a name only within one file. */
  readonly checker: ts.TypeChecker;
  readonly #program: ts.Program;
  readonly #fileFor: NonNullable<GraphOptions["fileFor"]>;

  constructor(start: string | readonly string[], options: GraphOptions = {}) {
    const { isSkipped = () => false, withTypes = false, fileFor = byPathOrAlias(), unsaved } = options;
    this.#fileFor = fileFor;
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
    const own = (typeof start === "string" ? codeFilesIn(start) : start).filter((path) => !isSkipped(path));
    const paths = new Set(own.sort());
    for (const path of paths) {
      const scriptKind = COMPONENT.test(path) ? ts.ScriptKind.TS : undefined;
      const file = project.createSourceFile(path, unsaved?.get(path) ?? codeIn(path), { overwrite: true, scriptKind });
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
    this.importedFiles = [...paths].slice(own.length).flatMap((path) => this.#program.getSourceFile(path) ?? []);
  }

  imported(specifier: string, importer: ts.SourceFile): ts.SourceFile | undefined {
    const path = this.#fileFor(specifier, importer.fileName);
    return path === undefined ? undefined : this.#program.getSourceFile(path);
  }

  syntaxErrors(file: ts.SourceFile): readonly ts.DiagnosticWithLocation[] {
    return this.#program.getSyntacticDiagnostics(file);
  }
}

function byPathOrAlias(): NonNullable<GraphOptions["fileFor"]> {
  const byFolder = new Map<string, Aliases>();
  return (specifier, importer) => {
    const aliases = byFolder.get(dirname(importer)) ?? aliasesIn(nearestTsconfig(importer));
    byFolder.set(dirname(importer), aliases);
    return resolveFile(specifier, importer, { ...ANY_CODE, aliases });
  };
}

function codeFilesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new ProjectError("bad-input", `${relative(".", folder)} is not a folder.`, "Name the folder of the code.");
  return ts.sys.readDirectory(folder, undefined, NOT_CODE).filter((path) => isCode(path) || COMPONENT.test(path));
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
