import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { requireOwn } from "../../platform/installation.js";
import { readText } from "../../platform/disk.js";
import { compareText, sortKeys, type JsonObject } from "../../model/json.js";
import type { Files } from "../../model/output.js";
import { everyTool } from "../../model/server.js";
import { summaryOf } from "../../model/tool-entry.js";
import { servedTools } from "../../serve/tools/served-tools.js";
import { digest } from "../../platform/user-cache.js";
import { libraryFiles, packagesIn } from "./library-files.js";
import { MANIFEST_VERSION, type ExportPlan, type Manifest } from "../manifest.js";
import { projectFiles } from "./package-files.js";
import { smokeCase, smokeSetting } from "./smoke-cases.js";
import { definitionPath, sourceFiles, testFiles } from "./source-files.js";
import { workflowFiles, workflowPath, type Origin } from "./workflow-files.js";

interface PackageFile {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

export interface BuiltProject {
  files: Files;
  manifest: Manifest;
  /** As `tools/list` will give them. */
  definitions: JsonObject[];
}

/** Every file of the project. The same plan gives the same bytes. */
export async function buildProject(plan: ExportPlan, origin: Origin): Promise<BuiltProject> {
  const { name, servers, hidden, compact } = plan;
  const shown = servers.map((server) => ({
    ...server,
    tools: server.tools.filter((tool) => !hidden.includes(`${server.name}/${tool.name}`)),
  }));
  const definitions = servedTools(shown, { call: async () => undefined }, compact).map(({ definition }) => definition);
  const tools = everyTool(shown).map((one, i) => ({ ...one, name: definitions[i]?.name ?? "" }));
  const cases = tools.map((one) => smokeCase(one.name, one.server, one.tool, servers));
  const setting = smokeSetting(servers.filter(({ connection }) => connection.kind !== "workflow"));

  const program: Files = new Map([...(await sourceFiles(plan)), ...(await workflowFiles(servers, origin))]);
  const code: Files = new Map([...program, ...(await testFiles(cases, setting))]);
  const library = libraryFiles(code);
  const needed = packagesIn(new Map([...program, ...libraryFiles(program)]));
  const forTests = [
    ...packagesIn(library),
    "@types/node",
    "typescript",
    ...(needed.includes("cross-spawn") ? ["@types/cross-spawn"] : []),
  ];
  const rest = projectFiles({
    name,
    tools: tools.map((one) => ({ name: one.name, summary: summaryOf(one.tool) })),
    variables: servers.flatMap((server) => server.variables ?? []),
    dependencies: versionsOf(needed, origin),
    devDependencies: versionsOf(forTests.filter((one) => !needed.includes(one)).sort(), origin),
  });
  const files: Files = new Map([...code, ...library, ...rest].sort(([a], [b]) => compareText(a, b)));
  const manifest: Manifest = {
    exportVersion: MANIFEST_VERSION,
    tools: tools.map(({ name: served, server, tool }, i) => ({
      name: served,
      file:
        tool.binding.kind === "workflow"
          ? workflowPath(server.name, tool.binding.file)
          : definitionPath(server.name, tool),
      input: schemaDigest(definitions[i]?.inputSchema),
    })),
    setting,
    cases,
    files: Object.fromEntries([...files].map(([path, text]) => [path, fileDigest(text)])),
  };
  return { files, manifest, definitions };
}

/** Ours, and else those of the project that the workflows come from. */
function versionsOf(packages: readonly string[], { treeDir }: Origin): Record<string, string> {
  const listed = (file: PackageFile): Record<string, string> => ({ ...file.devDependencies, ...file.dependencies });
  let folder = resolve(treeDir);
  while (!existsSync(join(folder, "package.json")) && folder !== dirname(folder)) folder = dirname(folder);
  const path = join(folder, "package.json");
  const theirs = existsSync(path) ? listed(JSON.parse(readText(path, "manifest")) as PackageFile) : {};
  const ours = listed(requireOwn("mcp-project/package.json") as PackageFile);
  return Object.fromEntries(packages.map((name) => [name, ours[name] ?? theirs[name] ?? "*"]));
}

export function fileDigest(text: string): string {
  return digest([text]).slice(0, 16);
}

export function schemaDigest(schema: unknown): string {
  return fileDigest(JSON.stringify(sortKeys(schema as JsonObject)));
}
