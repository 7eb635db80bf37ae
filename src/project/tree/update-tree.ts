import { buildId } from "../../model/build.js";
import type { Warn } from "../../model/errors.js";
import { formatLock, LOCK_FILE, type Lock } from "../../model/lock.js";
import { SHAPES_FILE, type Shapes } from "../../model/shapes.js";
import { shorten } from "../../model/text.js";
import { didYouMean } from "../../model/nearest.js";
import { measureDrift, NO_DRIFT, strayFiles, textIfThere, type Drift } from "./drift.js";
import { readShapes, readShapesText } from "./shapes-file.js";
import { writeTree } from "./staging.js";
import { digest, readCached, writeCached } from "../../platform/user-cache.js";

/** A smaller tree is emitted about as quickly as it is checked. */
const CACHED_FROM_TOOLS = 100;

/** What this build emitted for one lock file. */
interface Emitted {
  files: string;
  warnings: string[];
}

export interface TreeUpdate {
  treeDir: string;
  model: Omit<Lock, "files">;
  previous: Lock | undefined;
  /** Compares, and writes nothing. */
  check: boolean;
  warn: Warn;
}

/** Makes the folder hold the model's files, and says what differed. */
export async function updateTree({ treeDir, model, previous, check, warn }: TreeUpdate): Promise<Drift> {
  const shapesText = readShapesText(treeDir);
  const shapes = readShapes(treeDir, shapesText);
  warnOfMisspeltShapes(model, shapes, warn);
  const isLarge = model.servers.reduce((sum, { tools }) => sum + tools.length, 0) >= CACHED_FROM_TOOLS;
  const repeated =
    isLarge && previous ? warningsIfCurrent(treeDir, { ...model, files: previous.files }, shapesText) : undefined;
  if (repeated) {
    for (const message of repeated) warn(message);
    return NO_DRIFT;
  }

  const warnings: string[] = [];
  const { emitTree } = await import("../../emit/emit-tree.js");
  const files = await emitTree(
    model,
    (message) => {
      warnings.push(message);
      warn(message);
    },
    shapes,
  );
  const drift = measureDrift(treeDir, files, previous);
  const strays = previous ? [] : strayFiles(treeDir, files);
  if (strays.length > 0)
    warn(shorten(`With no lock file to vouch for them, these old files were not deleted: ${strays.join(", ")}`, 600));
  if (!check) writeTree(treeDir, files, drift);
  if (isLarge) {
    const texts = [...files].flatMap(([path, text]) => (path === LOCK_FILE ? [] : [text]));
    writeCached(keyOf(files.get(LOCK_FILE) ?? "", shapesText), { files: digest(texts), warnings } satisfies Emitted);
  }
  return drift;
}

/**
 * The lock and shapes files are all that emitting depends on. Where they would not change, and every file is still what this build
 * emitted for them, there is nothing to emit. Each file is read, so an edit is noticed whatever its time stamp.
 */
function warningsIfCurrent(treeDir: string, lock: Lock, shapesText: string): string[] | undefined {
  const text = formatLock(lock);
  const emitted = readCached(keyOf(text, shapesText)) as Emitted | undefined;
  if (!emitted || textIfThere(treeDir, LOCK_FILE) !== text) return undefined;
  return digest(lock.files.map((path) => textIfThere(treeDir, path) ?? "")) === emitted.files
    ? emitted.warnings
    : undefined;
}

function keyOf(lockText: string, shapesText: string): string {
  return digest(["tree", buildId, lockText, shapesText]);
}

/** A shape outlives its tool, so only a near miss that was written by hand, for a server that is whole, is worth a word. */
function warnOfMisspeltShapes({ servers, sources }: TreeUpdate["model"], shapes: Shapes, warn: Warn): void {
  for (const { name: server, tools } of servers) {
    if (sources.some((source) => source.selection && source.servers.includes(server))) continue;
    const names = tools.flatMap((tool) => [tool.name, tool.function]);
    for (const [name, { schema }] of shapes.get(server) ?? []) {
      const hint = schema !== undefined && !names.includes(name) && didYouMean(name, names, "");
      if (hint) warn(`${SHAPES_FILE} has a schema for ${server}/${name}, which is not in the tree. ${hint}`);
    }
  }
}
