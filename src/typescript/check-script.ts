import { ts } from "ts-morph";
import { UNTYPED_PACKAGE } from "./check-options.js";
import { learnedOrigin } from "./learned-origin.js";
import { isGenerated, openScriptProject, type ScriptProject } from "./script-project.js";
import type { TypeProblem } from "./type-errors.js";

/** Lists the type errors of a script and of the user's files that it imports. Generated files and libraries are trusted. */
export function checkScript(script: string, lenient = false, unsaved?: ReadonlyMap<string, string>): TypeProblem[] {
  return typeProblemsIn(openScriptProject(script, lenient, unsaved), script);
}

export function typeProblemsIn({ project, lax }: ScriptProject, script: string): TypeProblem[] {
  const program = project.getProgram().compilerObject;
  const entry = program.getSourceFile(script);
  const files = program
    .getSourceFiles()
    .filter((file) => file === entry || isUsersCode(program, file))
    .sort((a, b) => Number(b === entry) - Number(a === entry));

  const syntax = files.flatMap((file) => program.getSyntacticDiagnostics(file));
  if (syntax.length > 0) return syntax.map((diagnostic) => toProblem(diagnostic.file, diagnostic));

  return files.flatMap((file) => {
    const onlyToolCalls = /\.[cm]?jsx?$/.test(file.fileName) || (lax && file !== entry);
    return program
      .getSemanticDiagnostics(file)
      .filter(({ category, code }) => category === ts.DiagnosticCategory.Error && code !== UNTYPED_PACKAGE)
      .filter(({ start = 0 }) => !onlyToolCalls || isInToolCall(program.getTypeChecker(), file, start))
      .map((diagnostic) => {
        const learnedFrom = learnedOrigin(program.getTypeChecker(), file, diagnostic.start ?? 0);
        return { ...toProblem(file, diagnostic), ...(learnedFrom && { learnedFrom }) };
      });
  });
}

function isUsersCode(program: ts.Program, file: ts.SourceFile): boolean {
  const isData = file.isDeclarationFile || file.fileName.endsWith(".json");
  return !isData && !isGenerated(file) && !program.isSourceFileFromExternalLibrary(file);
}

function isInToolCall(checker: ts.TypeChecker, node: ts.Node, position: number): boolean {
  if (position < node.pos || position >= node.end) return false;
  if (ts.isCallExpression(node)) {
    const declaration = checker.getResolvedSignature(node)?.declaration;
    if (declaration && isGenerated(declaration.getSourceFile())) return true;
  }
  return ts.forEachChild(node, (child) => isInToolCall(checker, child, position)) ?? false;
}

function toProblem(file: ts.SourceFile, { start = 0, code, messageText }: ts.Diagnostic): TypeProblem {
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  const message = ts.flattenDiagnosticMessageText(messageText, "\n");
  return { file: file.fileName, line: line + 1, column: character + 1, code, message };
}
