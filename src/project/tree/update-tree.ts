import { layoutOf } from "../../emit/layout.js";
import { buildId } from "../../model/build.js";
import type { Warn } from "../../model/errors.js";
import { formatLock, LOCK_FILE, type Lock } from "../../model/lock.js";
import { shorten } from "../../model/text.js";
import { isFromUpgrade, measureDrift, NO_DRIFT, strayFiles, textIfThere, type Drift } from "./drift.js";
import { readShapes, readShapesText } from "./shapes-file.js";
import { writeTree } from "./staging.js";
import { checkWrittenSchemas } from "./written-schemas.js";
import { digest, readCached, writeCached } from "../../platform/user-cache.js";

/** A tree with fewer tools is emitted about as quickly as its cache would be checked, so it gets none. */
const CACHED_FROM_TOOLS = 100;

/** The cache entry for one lock file: a digest of the emitted files, and the warnings that emitting gave. */
interface Emitted {
  files: string;
  warnings: string[];
}

export interface TreeUpdate {
  treeDir: string;
  model: Omit<Lock, "files">;
  previous: Lock | undefined;
  /** Only compares the tree, and writes nothing. */
  check: boolean;
  warn: Warn;
}

/** Makes the folder hold the model's files, and says what differed. */
export async function updateTree({ treeDir, model, previous, check, warn }: TreeUpdate): Promise<Drift> {
  const shapesText = readShapesText(treeDir);
  const shapes = readShapes(treeDir, shapesText);
  const narrowed = model.sources.flatMap(({ selection, servers }) => (selection ? servers : []));
  await checkWrittenSchemas(model.servers, shapes, shapesText, warn, narrowed);
  const isLarge = model.servers.reduce((sum, { tools }) => sum + tools.length, 0) >= CACHED_FROM_TOOLS;
  // The lock file on disk has this text if no source and no option has changed.
  const unchangedLock = (old: Lock): string => formatLock({ ...model, layout: old.layout, files: old.files });
  const cachedWarnings =
    isLarge && previous ? warningsIfCurrent(treeDir, unchangedLock(previous), previous.files, shapesText) : undefined;
  if (cachedWarnings) {
    for (const message of cachedWarnings) warn(message);
    return NO_DRIFT;
  }

  const warnings: string[] = [];
  const { emitTree } = await import("../../emit/emit-tree.js");
  const warnAndRecord: Warn = (message) => {
    warnings.push(message);
    warn(message);
  };
  const files = await emitTree(model, warnAndRecord, shapes);
  const drift = measureDrift(treeDir, files, previous);
  if (check && previous && previous.layout !== layoutOf(model.options)) {
    const hasSameModel = textIfThere(treeDir, LOCK_FILE) === unchangedLock(previous);
    drift.isFromUpgrade = hasSameModel && isFromUpgrade(treeDir, files, drift, previous);
  }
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
 * Gives the cached warnings if the tree with this lock file `text` is already current, so that emitting can be skipped. The output depends only on
 * the lock and shapes files. Every file is read, so an edit is noticed whatever its time stamp.
 */
function warningsIfCurrent(treeDir: string, text: string, paths: string[], shapesText: string): string[] | undefined {
  const emitted = readCached(keyOf(text, shapesText)) as Emitted | undefined;
  if (!emitted || textIfThere(treeDir, LOCK_FILE) !== text) return undefined;
  const onDisk = digest(paths.map((path) => textIfThere(treeDir, path) ?? ""));
  return onDisk === emitted.files ? emitted.warnings : undefined;
}

function keyOf(lockText: string, shapesText: string): string {
  return digest(["tree", buildId, lockText, shapesText]);
}
