import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Change } from "../../model/change.js";
import { ProjectError } from "../../model/errors.js";
import { CATALOG_DETAILS, catalogFormats, IMPORT_EXTENSIONS, oneOf, type OutputOptions } from "../../model/output.js";
import { shownPath } from "../../model/paths.js";
import { SHAPES_FILE } from "../../model/shapes.js";
import { counted } from "../../model/text.js";
import { generateTree, type TreeReport, type TreeRequest } from "../../operations/generate-tree.js";
import type { LoadContext } from "../../operations/load-sources.js";
import { hasDrift, type Drift } from "../../tree/drift.js";
import { readLock } from "../../tree/read-lock.js";
import { has, valueOf, valuesOf, type Arguments } from "../arguments.js";
import { contextOf, failuresAsJson, pathFromTree, reportFailures, selectionOf } from "../common-arguments.js";
import { noteLearned } from "../learning.js";
import { projectSources, sourcesOf } from "../source-arguments.js";
import { columns, note, print, printError, printJson } from "../terminal.js";

const MOST_PATHS_SHOWN = 20;
const MOST_CHANGES_SHOWN = 20;
/** Each flag, and those that it cannot go with. */
const RIVALS = { offline: ["watch", "probe", "prune"], check: ["watch", "probe"], watch: ["probe"] };

export async function run(args: Arguments): Promise<number> {
  for (const [flag, rivals] of Object.entries(RIVALS)) {
    const rival = has(args, flag) && rivals.find((name) => has(args, name));
    if (rival) throw new ProjectError("usage", `--${flag} cannot go with --${rival}.`, "Give one of them.");
  }
  const context = contextOf(args);
  const request: TreeRequest = {
    sources: sourcesOf(args, context.treeDir),
    defaultSources: () => projectSources(context.treeDir),
    selection: selectionOf(args),
    output: outputOf(args),
    prune: has(args, "prune"),
    check: has(args, "check"),
    offline: has(args, "offline"),
  };
  if (!has(args, "watch")) return generateOnce(request, context, args);

  const { watchSources } = await import("../../operations/watch-sources.js");
  await watchSources(async (watcher) => {
    watcher.file(join(context.treeDir, SHAPES_FILE));
    await generateOnce(request, { ...context, watcher }, args).catch((error: unknown) => {
      // Waiting cannot mend a command line, but it can a file that was caught half saved.
      if (!(error instanceof ProjectError) || (error.code === "usage" && !readLock(context.treeDir))) throw error;
      printError(error.message);
    });
    note("Watching for changes.");
  });
  return 0;
}

async function generateOnce(request: TreeRequest, context: LoadContext, args: Arguments): Promise<number> {
  const { treeDir } = context;
  const { check } = request;
  const report = await generateTree(request, context);
  const failureCode = reportFailures(report.failures);
  const isStale = hasDrift(report.drift) || report.interrupted;
  const changes = check && isStale ? await changesOf(report) : undefined;

  if (has(args, "json")) printJson({ ...asJson(report, isStale), changes });
  else if (changes) print(await describeStale(report, changes, treeDir));
  else if (report.servers.length > 0 && (isStale || failureCode === 0)) print(describeTree(report, treeDir));
  if (has(args, "probe")) await probe(report, context);
  for (const line of advice(report, treeDir, check)) note(line);
  return failureCode || (check && isStale ? 1 : 0);
}

async function probe({ servers, failures, untouched, secrets }: TreeReport, context: LoadContext): Promise<void> {
  const { probeTools } = await import("../../operations/learn/probe.js");
  const read = servers.filter(({ name }) => !untouched.includes(name) && !failures.some((one) => one.name === name));
  noteLearned(await probeTools(read, context, { secrets, announce: (tool) => note(`Probing ${tool}`) }));
}

async function changesOf({ previous, servers }: TreeReport): Promise<Change[]> {
  return previous ? (await import("../../schema/compare/server-changes.js")).changesBetween(previous, servers) : [];
}

function outputOf(args: Arguments): Partial<OutputOptions> {
  const [detail, extension, clientImport] = ["detail", "import-extension", "client-import"].map((name) =>
    valueOf(args, name),
  );
  return {
    ...(has(args, "catalog") && { catalog: catalogFormats("--catalog", valuesOf(args, "catalog")) }),
    ...(detail && { detail: oneOf("--detail", detail, CATALOG_DETAILS) }),
    ...(has(args, "no-index") && { index: false }),
    ...(extension && { importExtension: oneOf("--import-extension", extension, IMPORT_EXTENSIONS) }),
    ...(clientImport && { clientImport }),
    ...(has(args, "skill") && { skill: pathFromTree(args, "skill") }),
  };
}

function asJson({ servers, drift, failures, secrets }: TreeReport, isStale: boolean): object {
  return {
    drift: isStale,
    servers: servers.map(({ name, tools }) => ({ name, tools: tools.length })),
    files: { added: drift.added, changed: [...drift.changed, ...drift.inTheWay], removed: drift.removed },
    failures: failuresAsJson(failures),
    variablesToSet: Object.keys(secrets).sort(),
  };
}

function filesOf({ added, changed, removed, inTheWay }: Drift): [verb: string, paths: string[]][] {
  return Object.entries({ added, changed: [...changed, ...inTheWay], removed }).filter(([, paths]) => paths.length > 0);
}

function describeTree({ servers, drift }: TreeReport, treeDir: string): string {
  const tools = counted(
    servers.reduce((sum, server) => sum + server.tools.length, 0),
    "tool",
  );
  const from = servers.length === 1 ? servers[0]?.name : counted(servers.length, "server");
  const changes = filesOf(drift).map(([verb, paths]) => `${counted(paths.length, "file")} ${verb}`);
  return `${shownPath(treeDir)}: ${tools} from ${from}; ${changes.join(", ") || "up to date"}.`;
}

async function describeStale({ drift, interrupted }: TreeReport, changes: Change[], treeDir: string): Promise<string> {
  const { changesText } = await import("../../emit/report/change-report.js");
  const rows = filesOf(drift).flatMap(([verb, paths]) => paths.map((path) => [`  ${verb}`, path]));
  return [
    `${shownPath(treeDir)} is out of date${interrupted ? ": an earlier run did not finish" : ""}.`,
    columns(rows.slice(0, MOST_PATHS_SHOWN)),
    rows.length > MOST_PATHS_SHOWN && `  and ${rows.length - MOST_PATHS_SHOWN} more`,
    changes.length > 0 && `\n${changesText(changes, MOST_CHANGES_SHOWN)}\n`,
    "Run the command without --check to update it.",
  ]
    .filter(Boolean)
    .join("\n");
}

function* advice(report: TreeReport, treeDir: string, check: boolean): Generator<string> {
  const { servers, failures, untouched, secrets, options, drift } = report;
  const variablesToSet = Object.keys(secrets).sort();
  const kept = failures.flatMap(({ name }) => (servers.some((server) => server.name === name) ? [name] : []));
  if (kept.length > 0) yield `The files of ${kept.join(", ")} ${check ? "could not be checked" : "stay as they were"}.`;
  if (untouched.length > 0)
    yield `Kept from earlier runs, and not read again: ${untouched.join(", ")}. --prune removes them.`;
  if (check) return;
  if (variablesToSet.length > 0) {
    yield `No secret was written. Before you call a tool, set ${variablesToSet.join(", ")} to the whole of what you gave.`;
  }
  if (drift.added.includes("catalog.md")) yield `Point your agent at ${join(shownPath(treeDir), "catalog.md")}.`;
  if (servers.length > 0 && !options?.clientImport && !isInstalledFor(treeDir)) {
    yield "`npx mcp-project run script.ts` works as it is. To run scripts any other way, first: npm install mcp-project";
  }
}

function isInstalledFor(dir: string): boolean {
  return existsSync(join(dir, "node_modules", "mcp-project")) || (dir !== dirname(dir) && isInstalledFor(dirname(dir)));
}
