import { statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, isAbsolute, relative, resolve } from "node:path";
import { Project, ts } from "ts-morph";
import { ProjectError } from "../model/errors.js";
import { GENERATED_MARK } from "../model/output.js";
import { aliasesIn, nearestTsconfig } from "./nearest-tsconfig.js";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const TYPED = {
  strict: true,
  lib: ["lib.es2022.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const COMPONENT = /\.(vue|svelte)$/i;
const NOT_CODE = ["**/node_modules", "**/.*/**"];

/** A folder of code, parsed and never run. It follows imports of files, and none of packages. */
export class ModuleGraph {
  /** The folder's own files, sorted. */
  readonly files: ts.SourceFile[];
  /** Knows which declaration a name means, within one file. */
  readonly checker: ts.TypeChecker;
  readonly #program: ts.Program;
  readonly #aliases = new Map<string, (specifier: string) => string[]>();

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
      for (const { fileName } of ts.preProcessFile(
        project
          .createSourceFile(path, codeIn(path), {
            overwrite: true,
            scriptKind: COMPONENT.test(path) ? ts.ScriptKind.TS : undefined,
          })
          .getFullText(),
        true,
        true,
      ).importedFiles) {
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

  /** The absolute paths that a specifier may mean, whether or not they exist. */
  pathsOf(specifier: string, importer: string): string[] {
    const folder = dirname(importer);
    if (specifier.startsWith(".") || isAbsolute(specifier)) return [resolve(folder, specifier)];
    const aliases = this.#aliases.get(folder) ?? aliasesIn(nearestTsconfig(importer));
    this.#aliases.set(folder, aliases);
    return aliases(specifier);
  }

  imported(specifier: string, importer: ts.SourceFile): ts.SourceFile | undefined {
    const path = this.#fileFor(specifier, importer.fileName);
    return path === undefined ? undefined : this.#program.getSourceFile(path);
  }

  syntaxFaults(file: ts.SourceFile): readonly ts.DiagnosticWithLocation[] {
    return this.#program.getSyntacticDiagnostics(file);
  }

  #fileFor(specifier: string, importer: string): string | undefined {
    return this.pathsOf(specifier, importer)
      .flatMap((path) => {
        const stems = [withoutExtension(path), resolve(path, "index")];
        const exact = isCode(path) ? [path] : [];
        return [...exact, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension))];
      })
      .find((path) => ts.sys.fileExists(path));
  }
}

function isCode(path: string): boolean {
  return EXTENSIONS.includes(extname(path).toLowerCase());
}

/** Of a component only the scripts are kept, each on its own lines. */
function codeIn(path: string): string {
  const text = ts.sys.readFile(path) ?? "";
  if (!COMPONENT.test(path)) return text;
  const pieces = text.split(/(?<=<script\b[^>]*>)([^]*?)(?=<\/script>)/);
  return pieces.map((piece, i) => (i % 2 === 1 ? piece : piece.replace(/[^\n]/g, ""))).join("");
}

/** Whether a bare specifier is Node's own or an installed package's, and so no alias of the user's. */
export function isPackage(specifier: string, importer: string): boolean {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? "";
  const folders = createRequire(importer).resolve.paths(name) ?? [];
  return isBuiltin(specifier) || folders.some((folder) => ts.sys.directoryExists(resolve(folder, name)));
}

export function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, "");
}

export function lineOf(node: ts.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}
