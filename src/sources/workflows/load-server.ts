import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ts } from "ts-morph";
import { findToolUses } from "../../typescript/call-sites.js";
import { typeProblemsIn } from "../../typescript/check-script.js";
import { isGenerated, openScriptProject } from "../../typescript/script-project.js";
import { formatProblem } from "../../typescript/type-errors.js";
import { isFolder, readText } from "../../platform/disk.js";
import { ProjectError } from "../../model/errors.js";
import { compareText } from "../../model/json.js";
import { isInside, shownPath } from "../../model/paths.js";
import { toolFile, type SourceTool } from "../../model/server.js";
import type { LocatedSource } from "../../model/source.js";
import type { LoadedServer, SourceContext } from "../source-reader.js";
import { describeWorkflow, needsModuleScope } from "./describe-workflow.js";
import { treeResolution } from "./tree-resolution.js";

const PROBLEMS_SHOWN = 10;

/** Makes a tool of each file that exports one function. The files are type-checked against the tree, and never run. */
export async function loadServer(
  { location, folder: name = "" }: LocatedSource,
  shown: string,
  context: SourceContext,
): Promise<LoadedServer> {
  const { treeDir, watcher, unsaved = new Map<string, string>() } = context;
  const folder = resolve(treeDir, location);
  watcher?.file(folder);
  const saved = isFolder(folder) ? readdirSync(folder).map((file) => join(folder, file)) : [];
  const paths = [...saved, ...[...unsaved.keys()].filter((path) => dirname(path) === folder)]
    .filter((path) => /^[^_.].*(?<!\.(d|test|spec))\.m?ts$/.test(basename(path)))
    .sort(compareText);
  for (const file of saved.map((path) => basename(path)))
    if (/^[^_.].*(?<!\.(d|test|spec))\.([cm]?ts|tsx)$/i.test(file) && !/\.m?ts$/.test(file))
      context.warn(`${join(shown, file)}: skipped, since a workflow's file ends in .ts or .mts, in lower case.`);
  const [first] = paths;
  if (!first)
    throw new ProjectError("bad-input", `${shown} holds no TypeScript file.`, "Name the folder of your workflows.");

  // The compiler would garble a file that is not UTF-8.
  for (const path of paths) if (!unsaved.has(path)) readText(path, "workflow");
  const { servers, files } = (await context.others?.()) ?? { servers: [], files: new Map<string, string>() };
  const code = [...files].flatMap(([path, text]) =>
    path.endsWith(".ts") ? [[join(treeDir, path), text] as const] : [],
  );
  const opened = openScriptProject(first, false, new Map([...code, ...unsaved]), treeResolution(treeDir));
  for (const path of paths) if (!unsaved.has(path)) opened.project.addSourceFileAtPath(path);
  const program = opened.project.getProgram().compilerObject;
  for (const file of program.getSourceFiles().filter((one) => !one.isDeclarationFile && !isGenerated(one))) {
    watcher?.file(file.fileName);
    const isHelper = !paths.includes(resolve(file.fileName)) && !program.isSourceFileFromExternalLibrary(file);
    if (isHelper && needsModuleScope(file))
      context.warn(
        `${shownPath(file.fileName)} uses top-level await or import.meta, so a workflow that loads it will fail.`,
      );
  }
  const foreign = program.getSourceFiles().find((file) => isGenerated(file) && !isInside(treeDir, file.fileName));
  if (foreign)
    throw new ProjectError(
      "bad-input",
      `The workflows in ${shown} import ${shownPath(foreign.fileName)}, which is of another tree.`,
      `Import their tools from ${shownPath(treeDir)}, or point -o at that tree.`,
    );
  const problems = typeProblemsIn({ ...opened, lax: false }, first);
  if (problems.length > 0) {
    const lines = [
      `The workflows in ${shown} have type errors.`,
      ...problems.slice(0, PROBLEMS_SHOWN).map(formatProblem),
    ];
    const fix = `Fix them. They must import their tools from ${relative(".", treeDir)}, the tree that -o names.`;
    throw new ProjectError("bad-input", lines.join("\n"), fix);
  }

  const checker = program.getTypeChecker();
  const byFile = new Map(
    servers.flatMap((server) =>
      server.tools.map((tool) => [join(treeDir, toolFile(server.name, tool)), { server, tool }]),
    ),
  );
  const tools = new Map<string, SourceTool>();
  for (const path of paths) {
    const warn = (message: string): void => context.warn(`${join(shown, basename(path))}: ${message}`);
    const traced = findToolUses([path], treeDir, servers, unsaved);
    const tool = describeWorkflow(program.getSourceFile(path) as ts.SourceFile, checker, { byFile, traced }, warn);
    if (tool && tools.has(tool.name)) warn(`skipped, since another file exports ${tool.name} too.`);
    else if (tool) tools.set(tool.name, tool);
  }
  return {
    server: { name, connection: { kind: "workflow", folder: location }, tools: [...tools.values()] },
    secrets: {},
  };
}
