import type { Warn } from "../../model/errors.js";
import type { Observation, Observed } from "../../model/shapes.js";
import { mergeShapes } from "../../schema/learn/observe.js";
import { exclusively } from "../../platform/file-lock.js";
import { requireLock } from "../tree/read-lock.js";
import { editShapes, type ShapeEdit } from "../tree/shapes-file.js";
import { completeInterrupted } from "../tree/staging.js";
import { updateTree } from "../tree/update-tree.js";

type ToolName = Pick<Observation, "server" | "tool">;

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

/** Gives the tools that had a learned shape. */
export function forgetShapes(treeDir: string, tools: readonly ToolName[], warn: Warn): Promise<string[]> {
  return applyEdits(
    treeDir,
    tools.map((name) => ({ ...name, change: () => undefined })),
    warn,
  );
}

async function applyEdits(treeDir: string, edits: readonly ShapeEdit[], warn: Warn): Promise<string[]> {
  if (edits.length === 0) return [];
  return exclusively(treeDir, async () => {
    completeInterrupted(treeDir);
    const lock = requireLock(treeDir);
    const changed = editShapes(treeDir, edits).map(({ server, tool }) => `${server}/${tool}`);
    if (changed.length > 0) await updateTree({ treeDir, model: lock, previous: lock, check: false, warn });
    return changed;
  });
}
