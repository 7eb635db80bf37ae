import { join } from "node:path";
import type { Change } from "../../model/change.js";
import { ProjectError } from "../../model/errors.js";
import { CATALOG_DETAILS, catalogFormats, IMPORT_EXTENSIONS, oneOf, type OutputOptions } from "../../model/output.js";
import { SHAPES_FILE } from "../../model/shapes.js";
import { generateTree, type TreeReport, type TreeRequest } from "../../project/generate/generate-tree.js";
import type { LoadContext } from "../../project/load/load-sources.js";
import { hasDrift } from "../../project/tree/drift.js";
import { readLock } from "../../project/tree/read-lock.js";
import { has, valueOf, valuesOf, type Arguments } from "../arguments.js";
import { contextOf, pathFromTree, reportFailures, selectionOf } from "../common-arguments.js";
import { projectSources } from "../host-configs.js";
import { noteLearned } from "../learning.js";
import { sourcesOf } from "../source-arguments.js";
import { note, print, printError, printJson } from "../terminal.js";
import { advice, describeStale, describeTree, reportAsJson } from "../tree-report.js";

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

  const { watchSources } = await import("../../project/generate/watch-sources.js");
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

  if (has(args, "json")) printJson({ ...reportAsJson(report, isStale), changes });
  else if (changes) print(await describeStale(report, changes, treeDir));
  else if (report.servers.length > 0 && (isStale || failureCode === 0)) print(describeTree(report, treeDir));
  if (has(args, "probe")) await probe(report, context);
  for (const line of advice(report, treeDir, check)) note(line);
  return failureCode || (check && isStale ? 1 : 0);
}

async function probe({ servers, failures, untouched, secrets }: TreeReport, context: LoadContext): Promise<void> {
  const { probeTools } = await import("../../project/learn/probe.js");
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
