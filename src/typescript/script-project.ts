import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { Project, ts, type FileSystemHost, type ResolutionHostFactory } from "ts-morph";
import { decodeLossy } from "../model/encoding.js";
import { GENERATED_MARK } from "../model/output.js";
import { isFile } from "../platform/disk.js";
import { checkOptions, type CheckOptions, type UserConfig } from "./check-options.js";
import { loosenLearned, loosenUnknown } from "./loosen.js";
import { nearestTsconfig } from "./nearest-tsconfig.js";

export interface ScriptProject {
  project: Project;
  lax: CheckOptions["lax"];
}

/** Opens a script and its imports for a strict check. */
export function openScriptProject(
  script: string,
  lenient = false,
  unsaved: ReadonlyMap<string, string> = new Map(),
  resolutionHost?: ResolutionHostFactory,
): ScriptProject {
  const { compilerOptions, declarations, lax } = checkOptions(script, readUserConfig(script), lenient);
  const project = new Project({ resolutionHost, compilerOptions });
  decodeAsTheLoader(project.getFileSystem());
  for (const [path, text] of unsaved) project.createSourceFile(path, text, { overwrite: true });
  for (const path of [script, ...declarations]) if (!unsaved.has(path)) project.addSourceFileAtPath(path);
  forceModules(project);
  if (lenient) loosenResults(project);
  return { project, lax };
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

function readUserConfig(script: string): UserConfig | undefined {
  const found = nearestTsconfig(script);
  return found && { found, ...ts.parseJsonConfigFileContent(found.config, ts.sys, dirname(found.path)) };
}
