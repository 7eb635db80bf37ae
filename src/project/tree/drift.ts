import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isExplainedByUpgrade } from "../../emit/layout.js";
import { decodeLossy } from "../../model/encoding.js";
import { systemCodeOf } from "../../model/errors.js";
import { LOCK_FILE, type Lock } from "../../model/lock.js";
import { foldCase } from "../../model/names.js";
import { GENERATED_MARK, type Files } from "../../model/output.js";
import { assertPlainFolders, foldersOf, staysInside } from "../../platform/paths.js";

/** How the folder differs from the files that it should hold. Paths are relative to the tree. */
export interface Drift {
  added: string[];
  changed: string[];
  removed: string[];
  /** The user's own files at paths where generated files would go. */
  inTheWay: string[];
  /** Set if there is drift, and all of it comes from this version emitting the same tools differently. */
  isFromUpgrade?: boolean;
}

export const NO_DRIFT: Drift = { added: [], changed: [], removed: [], inTheWay: [] };

const MARK_SEARCH_LENGTH = 200;

/** Reads a file without the BOM or CRLF that an editor or Git may have added, since neither counts as a change. */
export function textIfThere(treeDir: string, path: string): string | undefined {
  try {
    return decodeLossy(readFileSync(join(treeDir, path))).replaceAll("\r\n", "\n");
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function isMarked(text: string): boolean {
  return text.slice(0, MARK_SEARCH_LENGTH).includes(GENERATED_MARK);
}

export function measureDrift(treeDir: string, files: Files, previous: Lock | undefined): Drift {
  const listed = new Set(previous?.files.filter(staysInside));
  const stale = [...listed].filter((path) => !files.has(path));
  assertPlainFolders(treeDir, [...files.keys(), ...stale]);

  const customMark = previous?.options.header?.trim().split("\n")[0];
  const removed = stale.filter((path) => {
    const text = textIfThere(treeDir, path);
    return text !== undefined && (isMarked(text) || (customMark !== undefined && text.includes(customMark)));
  });
  // On a case-insensitive disk, the removal of `Notes/a.ts` takes `notes/a.ts` with it.
  const removedFolded = new Set(removed.map(foldCase));

  const drift: Drift = { added: [], changed: [], removed, inTheWay: [] };
  for (const [path, wanted] of files) {
    const found = textIfThere(treeDir, path);
    if (found === undefined || (removedFolded.size > 0 && removedFolded.has(foldCase(path)))) drift.added.push(path);
    else if (found !== wanted) (listed.has(path) || isMarked(found) ? drift.changed : drift.inTheWay).push(path);
  }
  return drift;
}

export function hasDrift({ added, changed, removed, inTheWay }: Drift): boolean {
  return added.length + changed.length + removed.length + inTheWay.length > 0;
}

/** Lists generated files that the tree does not need. They are not deleted, since they could be the user's copies. */
export function strayFiles(treeDir: string, files: Files): string[] {
  return foldersOf(files.keys())
    .filter((folder) => existsSync(join(treeDir, folder)))
    .flatMap((folder) =>
      readdirSync(join(treeDir, folder), { withFileTypes: true }).flatMap((entry) =>
        entry.isFile() ? `${folder}/${entry.name}` : [],
      ),
    )
    .filter((path) => !files.has(path) && isMarked(textIfThere(treeDir, path) ?? ""));
}

export function joinDrift(a: Drift, b: Drift): Drift {
  const both = (key: Exclude<keyof Drift, "isFromUpgrade">): string[] => [...a[key], ...b[key]];
  const drifting = [a, b].filter(hasDrift);
  return {
    added: both("added"),
    changed: both("changed"),
    removed: both("removed"),
    inTheWay: both("inTheWay"),
    isFromUpgrade: drifting.length > 0 && drifting.every((drift) => drift.isFromUpgrade),
  };
}

/** Says whether each file that differs is one that a layout newer than the lock file's writes differently. */
export function isFromUpgrade(treeDir: string, files: Files, drift: Drift, previous: Lock): boolean {
  const listed = new Set(previous.files);
  const wasDeleted = drift.added.some((path) => listed.has(path));
  if (!hasDrift(drift) || wasDeleted || drift.inTheWay.length > 0) return false;
  return [...drift.added, ...drift.changed, ...drift.removed].every(
    (path) =>
      path === LOCK_FILE ||
      isExplainedByUpgrade({ path, found: textIfThere(treeDir, path), wanted: files.get(path) }, previous.layout),
  );
}
