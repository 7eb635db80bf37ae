import type { Warn } from "../../model/errors.js";
import type { Observation, Observed } from "../../model/shapes.js";
import { mergeShapes } from "../../schema/learn/observe.js";
import { requireLock, requireLockBytes } from "../tree/read-lock.js";
import { editShapes, readShapes, type ShapeEdit } from "../tree/shapes-file.js";
import { completeInterrupted, withTreeLock } from "../tree/staging.js";
import { findTool } from "../../search/find-tool.js";
import { updateTree } from "../tree/update-tree.js";

/** Throws what `recordShapes` would throw, so that a call is not made only to have its result go unrecorded. */
export function assertCanLearn(treeDir: string): void {
  requireLockBytes(treeDir);
  readShapes(treeDir);
}

/** Merges observations into the shapes file and brings the tree up to date. Gives the tools whose type changed. */
export function recordShapes(treeDir: string, observations: readonly Observation[], warn: Warn): Promise<string[]> {
  const byTool = new Map<string, Observation>();
  for (const { server, tool, shape } of observations) {
    const key = `${server}/${tool}`;
    byTool.set(key, { server, tool, shape: mergeShapes(byTool.get(key)?.shape ?? {}, shape) });
  }
  const edits = [...byTool.values()].map(({ shape, ...name }) => ({
    ...name,
    change: (known: Observed = {}) => mergeShapes(known, shape),
  }));
  return applyEdits(treeDir, edits, warn);
}

/** Drops the learned shapes of the named tools, or of all. Gives the tools that had one. */
export function forgetShapes(treeDir: string, names: readonly string[] | undefined, warn: Warn): Promise<string[]> {
  const { servers } = requireLock(treeDir);
  const stored = [...readShapes(treeDir)].flatMap(([server, tools]) =>
    [...tools.keys()].map((tool) => ({ server, tool })),
  );
  const named = names?.map((name) => {
    // A shape is kept after its tool is removed, so the name is looked up in the shapes file first.
    const exact = stored.find(({ server, tool }) => name === `${server}/${tool}`);
    if (exact) return exact;
    const { server, tool } = findTool(servers, name);
    return { server: server.name, tool: tool.name };
  });
  const edits = (named ?? stored).map((name) => ({ ...name, change: () => undefined }));
  return applyEdits(treeDir, edits, warn);
}

async function applyEdits(treeDir: string, edits: readonly ShapeEdit[], warn: Warn): Promise<string[]> {
  if (edits.length === 0) return [];
  return withTreeLock(treeDir, async () => {
    completeInterrupted(treeDir);
    const lock = requireLock(treeDir);
    const changed = editShapes(treeDir, edits).map(({ server, tool }) => `${server}/${tool}`);
    if (changed.length > 0) await updateTree({ treeDir, model: lock, previous: lock, check: false, warn });
    return changed;
  });
}
