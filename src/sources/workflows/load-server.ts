import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ts } from "ts-morph";
import { faultsIn } from "../../analysis/check-script.js";
import { isGenerated, openScriptProject } from "../../analysis/script-project.js";
import { formatFault } from "../../analysis/type-faults.js";
import { commentOf, isAbsent, schemaOfType } from "../../analysis/type-schema.js";
import { isFolder } from "../../connect/disk.js";
import { ProjectError } from "../../model/errors.js";
import { compareText, sortKeys, type JsonObject } from "../../model/json.js";
import { toolFile, type SourceTool } from "../../model/server.js";
import type { LocatedSource } from "../../model/source.js";
import { VOID_SCHEMA } from "../../schema/marks.js";
import type { LoadedServer, SourceContext } from "../source-reader.js";
import { usedTools, type ToolsByFile } from "./used-tools.js";

const FAULTS_SHOWN = 10;

/** Each file of the folder that exports one function is a tool. It is checked against the other sources' code, and never run. */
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
  const [first] = paths;
  if (!first)
    throw new ProjectError("bad-input", `${shown} holds no TypeScript file.`, "Name the folder of your workflows.");

  const { servers, files } = (await context.others?.()) ?? { servers: [], files: new Map<string, string>() };
  const code = [...files].flatMap(([path, text]) =>
    path.endsWith(".ts") ? [[join(treeDir, path), text] as const] : [],
  );
  const opened = openScriptProject(first, false, new Map([...code, ...unsaved]));
  for (const path of paths) if (!unsaved.has(path)) opened.project.addSourceFileAtPath(path);
  const program = opened.project.getProgram().compilerObject;
  for (const file of program.getSourceFiles())
    if (!file.isDeclarationFile && !isGenerated(file)) watcher?.file(file.fileName);
  const faults = faultsIn({ ...opened, lax: false }, first);
  if (faults.length > 0) {
    const lines = [`The workflows in ${shown} have type errors.`, ...faults.slice(0, FAULTS_SHOWN).map(formatFault)];
    throw new ProjectError(
      "bad-input",
      lines.join("\n"),
      `Mend them. They must import their tools from ${relative(".", treeDir)}, the tree that -o names.`,
    );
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
    const tool = describeWorkflow(program.getSourceFile(path) as ts.SourceFile, checker, byFile, warn);
    if (tool && tools.has(tool.name)) warn(`skipped, since another file exports ${tool.name} too.`);
    else if (tool) tools.set(tool.name, tool);
  }
  return {
    server: { name, connection: { kind: "workflow", folder: location }, tools: [...tools.values()] },
    secrets: {},
  };
}

function describeWorkflow(
  file: ts.SourceFile,
  checker: ts.TypeChecker,
  byFile: ToolsByFile,
  warn: (message: string) => void,
): SourceTool | undefined {
  const module = checker.getSymbolAtLocation(file);
  const functions = (module ? checker.getExportsOfModule(module) : []).filter(
    (symbol) => checker.getTypeOfSymbol(symbol).getCallSignatures().length > 0,
  );
  const [symbol] = functions;
  if (!symbol || functions.length > 1)
    return void warn(
      `skipped, since it exports ${functions.length} functions and a workflow exports one. Start a helper's name with _.`,
    );
  const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures() as [ts.Signature];
  const [parameter, ...more] = signature.parameters;
  const notJson = new Set<string>();
  const input: JsonObject = parameter
    ? schemaOfType(checker.getTypeOfSymbol(parameter), checker, (name) => notJson.add(name))
    : { type: "object", properties: {} };
  if (more.length > 0 || (input.type !== "object" && !input.anyOf))
    return void warn("skipped, since a workflow takes one object, or nothing.");
  const result = checker.getAwaitedType(signature.getReturnType()) ?? signature.getReturnType();
  const output = isAbsent(result)
    ? VOID_SCHEMA
    : schemaOfType(result, checker, (name) => name !== "Date" && notJson.add(name));
  if (notJson.size > 0)
    return void warn(
      `skipped, since JSON cannot carry its ${[...notJson].join(" and ")}. Use strings, numbers, arrays and plain objects.`,
    );
  const description = commentOf(symbol, checker);
  if (!description) warn("the function has no /** comment */, so an agent cannot tell what it is for.");

  const used = usedTools(file, checker, byFile);
  const readOnly = used.length > 0 && used.every(({ tool }) => tool.hints?.readOnly);
  const destructive = used.some(({ tool }) => tool.hints?.destructive && !tool.hints.readOnly);
  return {
    name: symbol.name === "default" ? basename(file.fileName).replace(/\.m?ts$/, "") : symbol.name,
    ...(description && { description }),
    input: sortKeys(input),
    ...(Object.keys(output).length > 0 && { output: sortKeys(output) }),
    ...((readOnly || destructive) && { hints: readOnly ? { readOnly } : { destructive } }),
    binding: { kind: "workflow", file: basename(file.fileName), export: symbol.name },
    uses: used.map(({ server, tool }) => `${server.name}/${tool.name}`).sort(compareText),
  };
}
