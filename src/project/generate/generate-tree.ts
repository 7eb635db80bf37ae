import { ProjectError } from "../../model/errors.js";
import type { Lock } from "../../model/lock.js";
import type { OutputOptions } from "../../model/output.js";
import type { Server } from "../../model/server.js";
import type { Selection, Source } from "../../model/source.js";
import { isEmptySelection } from "../../search/filter.js";
import { joinDrift, NO_DRIFT, type Drift } from "../tree/drift.js";
import { asOutputError, exclusively } from "../../platform/file-lock.js";
import { lockStamp, readLock, requireLock, requireLockBytes } from "../tree/read-lock.js";
import { completeInterrupted, wasInterrupted } from "../tree/staging.js";
import { chooseForSources } from "../load/choose-tools.js";
import { loadSources, secretsIn, type LoadContext, type LoadFailure } from "../load/load-sources.js";
import { nextLock, type NextLock, type Update } from "./next-lock.js";
import { planNamed, planRepeat } from "../load/plan-sources.js";
import { updateTree } from "../tree/update-tree.js";

export interface TreeRequest {
  /** With none, the lock file's are repeated. */
  sources: Source[];
  /** Asked where there are no sources and no lock file. */
  defaultSources?: () => Source[];
  selection: Selection;
  output: Partial<OutputOptions>;
  prune?: boolean;
  /** Compares, and writes nothing. */
  check?: boolean;
  /** Takes the servers from the lock file, and reads no source. */
  offline?: boolean;
}

export interface TreeReport {
  servers: Server[];
  options: OutputOptions | undefined;
  drift: Drift;
  /** Under `check`: an earlier run stopped half way. */
  interrupted: boolean;
  failures: LoadFailure[];
  untouched: string[];
  /** Literal secrets of the command line, by the variable that stands for each in the tree. */
  secrets: Record<string, string>;
  /** What the lock file held before. */
  previous?: Server[];
}

/** The main job: reads the sources and brings the tree at `context.treeDir` up to date, or compares it. */
export async function generateTree(given: TreeRequest, context: LoadContext): Promise<TreeReport> {
  const { treeDir } = context;
  const request = { ...given, prune: given.prune ?? false, check: given.check ?? false };
  if (!request.check && wasInterrupted(treeDir)) await exclusively(treeDir, () => completeInterrupted(treeDir));
  if (request.offline) return withSkill(await rebuild(request, context), request.check, context);
  const stamp = lockStamp(treeDir);
  const lock = readLock(treeDir);
  const isRepeat = request.sources.length === 0 && lock !== undefined;
  const named = (): Source[] => (request.sources.length > 0 ? request.sources : (request.defaultSources?.() ?? []));
  const sources = isRepeat ? planRepeat(lock, request.selection) : planNamed(named(), request.selection, lock, context);
  if (sources.length === 0) throw noSourceError(lock);

  // The emitter loads while the servers start.
  const [read] = await Promise.all([loadSources(sources, context), import("../../emit/emit-tree.js")]);
  const outcomes = await chooseForSources(read, lock, context);
  const update: Update = { ...request, outcomes, isRepeat };
  const failures = outcomes.flatMap((outcome) => outcome.failures);
  const secrets = secretsIn(outcomes);
  if (failures.length > 0 && outcomes.every(({ loaded }) => loaded.length === 0)) {
    const drift = NO_DRIFT;
    return {
      servers: lock?.servers ?? [],
      options: lock?.options,
      drift,
      interrupted: false,
      failures,
      untouched: [],
      secrets,
    };
  }

  const apply = async (previous: Lock | undefined, { model, untouched }: NextLock): Promise<TreeReport> => {
    const drift = await updateTree({ treeDir, model, previous, check: request.check, warn: context.warn });
    const { servers, options } = model;
    return {
      servers,
      options,
      drift,
      interrupted: wasInterrupted(treeDir),
      failures,
      untouched,
      secrets,
      previous: previous?.servers,
    };
  };
  // Planned before the folder is made, so that a bad selection leaves nothing behind.
  const planned = nextLock(lock, update, context);
  const write = (): Promise<TreeReport> => {
    completeInterrupted(treeDir);
    if (lockStamp(treeDir) === stamp) return apply(lock, planned);
    // Another run wrote the tree while the servers were being read.
    const latest = readLock(treeDir);
    return apply(latest, nextLock(latest, update, { ...context, warn: () => {} }));
  };
  const report = request.check
    ? await apply(lock, planned).catch((error: unknown) => Promise.reject(asOutputError(error, treeDir)))
    : await exclusively(treeDir, write);
  return withSkill(report, request.check, context);
}

async function rebuild(
  { sources, selection, output, check = false }: TreeRequest,
  { treeDir, warn }: LoadContext,
): Promise<TreeReport> {
  if (sources.length > 0 || !isEmptySelection(selection))
    throw new ProjectError(
      "usage",
      "--offline reads no source, and keeps the lock file's tools.",
      "Leave out the source and selection flags.",
    );
  const apply = async (): Promise<TreeReport> => {
    const lock = requireLock(treeDir);
    const model = { ...lock, options: { ...lock.options, ...output } };
    const drift = await updateTree({ treeDir, model, previous: lock, check, warn });
    return { ...model, drift, interrupted: wasInterrupted(treeDir), failures: [], untouched: [], secrets: {} };
  };
  // Asked first, so that no folder is made for a tree that is not there.
  requireLockBytes(treeDir);
  return check ? apply() : exclusively(treeDir, apply);
}

async function withSkill(report: TreeReport, check: boolean, { treeDir, warn }: LoadContext): Promise<TreeReport> {
  const { servers, options, drift } = report;
  if (options?.skill === undefined) return report;
  const { updateSkill } = await import("../tree/update-skill.js");
  const more = await updateSkill({ treeDir, folder: options.skill, model: { servers, options }, check, warn });
  return { ...report, drift: joinDrift(drift, more) };
}

function noSourceError(lock: Lock | undefined): ProjectError {
  const reason = lock
    ? "The lock file records no source: the tree was made by the library, from connected clients."
    : "There is no source to read: no flag names one, and there is no lock file or MCP config here.";
  return new ProjectError(
    "usage",
    reason,
    'Give one: --url URL, --stdio "COMMAND", --config FILE or --openapi FILE. See --help.',
  );
}
