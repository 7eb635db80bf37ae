import { resolve } from "node:path";
import { compareText } from "../model/json.js";
import { portablePath } from "../model/paths.js";
import type { Selection } from "../model/source.js";
import type { LoadContext, LoadFailure } from "../project/load/load-sources.js";
import { readServers, type ReadRequest, type ReadServers } from "../project/load/read-servers.js";
import { realPath } from "../platform/paths.js";
import { readLock } from "../project/tree/read-lock.js";
import { has, milliseconds, positiveNumber, valueOf, valuesOf, type Arguments } from "./arguments.js";
import { sourcesOf } from "./source-arguments.js";
import { clearProgress, printError, showProgress, warn } from "./terminal.js";

function treeDirOf(args: Arguments): string {
  return realPath(valueOf(args, "out") ?? "servers");
}

/** A flag's path as the lock file records it. */
export function pathFromTree(args: Arguments, name: string): string | undefined {
  const path = valueOf(args, name);
  return path === undefined ? undefined : portablePath(treeDirOf(args), realPath(path));
}

export function contextOf(args: Arguments): LoadContext {
  return {
    treeDir: treeDirOf(args),
    env: process.env,
    warn,
    connectTimeoutMs: milliseconds(args, "connect-timeout"),
    maxMessageBytes: positiveNumber(args, "max-message-bytes"),
    onProgress: ({ done, total, waitingFor }) =>
      done === total ? clearProgress() : showProgress(`Reading servers ${done}/${total}: ${waitingFor.join(", ")}`),
  };
}

export function selectionOf(args: Arguments): Selection {
  // Sorted, because the lock file records it.
  const list = (name: string): string[] | undefined =>
    has(args, name) ? [...new Set(valuesOf(args, name))].sort(compareText) : undefined;
  return {
    include: list("include"),
    exclude: list("exclude"),
    tags: list("tag"),
    for: valueOf(args, "for"),
    usedBy: pathFromTree(args, "used-by"),
    readOnly: has(args, "read-only") || undefined,
  };
}

/** The tools that the source and selection flags name, or those of the tree. */
export function serversOf(
  args: Arguments,
  context: LoadContext,
  wanted?: Pick<ReadRequest, "tool" | "toCall" | "everyServer" | "callable">,
): Promise<ReadServers> {
  return readServers({ sources: sourcesOf(args, context.treeDir), selection: selectionOf(args), ...wanted }, context);
}

/** Prints each failure, and gives the exit code: 0 where there is none. */
export function reportFailures(failures: readonly LoadFailure[]): number {
  for (const { name, error } of failures) {
    printError(name === undefined || error.reason.includes(name) ? error.message : `${name}: ${error.message}`);
  }
  return Math.max(0, ...failures.map(({ error }) => error.exitCode));
}

export function failuresAsJson(failures: readonly LoadFailure[]): object[] {
  return failures.map(({ name, label, error }) => ({
    server: name ?? label,
    code: error.code,
    message: error.message,
  }));
}

/** The folder of each workspace whose commands are among the sources, by its server's name. */
export function commandRoots(args: Arguments, treeDir: string): Map<string, string> {
  const named = sourcesOf(args, treeDir);
  const sources = named.length > 0 ? named : (readLock(treeDir)?.sources.map(({ source }) => source) ?? []);
  return new Map(
    sources.flatMap((source) =>
      source.kind === "commands" ? [[source.folder ?? "commands", realPath(resolve(treeDir, source.location))]] : [],
    ),
  );
}
