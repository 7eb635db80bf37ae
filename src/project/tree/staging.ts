import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { messageOf, ProjectError, systemCodeOf } from "../../model/errors.js";
import { LOCK_FILE } from "../../model/lock.js";
import { foldCase } from "../../model/names.js";
import type { Files } from "../../model/output.js";
import { shownPath } from "../../model/paths.js";
import { withFileLock } from "../../platform/file-lock.js";
import { hasDrift, isMarked, textIfThere, type Drift } from "./drift.js";
import { assertPlainFolders, foldersOf, staysInside } from "../../platform/paths.js";

// New files are written here first, and the plan last. So if the plan exists, every staged file is complete and a
// later run can finish the job. If it does not, the tree has not been touched.
const STAGING = ".mcp-project-staging";
const PLAN = `${STAGING}/plan.json`;

interface Plan {
  /** The staged file `i` becomes `write[i]`. */
  write: string[];
  remove: string[];
}

export function wasInterrupted(treeDir: string): boolean {
  return existsSync(join(treeDir, STAGING));
}

export function writeTree(treeDir: string, files: Files, drift: Drift): void {
  if (drift.inTheWay.length > 0) {
    const paths = drift.inTheWay.slice(0, 5).map((path) => shownPath(join(treeDir, path)));
    const reason = `The tree would overwrite what mcp-project did not write: ${paths.join(", ")}.`;
    throw new ProjectError("output", reason, "Move it away, or choose another folder with -o. Nothing was changed.");
  }
  if (!hasDrift(drift)) return;
  const write = [...drift.added, ...drift.changed].sort((a, b) => writeOrder(a) - writeOrder(b));
  const plan: Plan = { write, remove: drift.removed };
  try {
    mkdirSync(join(treeDir, STAGING));
    write.forEach((path, i) => writeFileSync(join(treeDir, STAGING, String(i)), files.get(path) ?? ""));
    writeFileSync(join(treeDir, `${PLAN}.part`), JSON.stringify(plan));
    renameSync(join(treeDir, `${PLAN}.part`), join(treeDir, PLAN));
  } catch (error) {
    removeStaging(treeDir);
    throw error;
  }
  applyPlan(treeDir, plan, () => true);
}

/** The lock file is first, so that a half-written tree shows as out of date. Imported files precede importers. */
function writeOrder(path: string): number {
  if (path === LOCK_FILE) return 0;
  if (path === "client.ts" || path.includes("/types/")) return 1;
  return posix.basename(path) === "index.ts" || !path.endsWith(".ts") ? 3 : 2;
}

export function completeInterrupted(treeDir: string): void {
  if (!wasInterrupted(treeDir)) return;
  assertPlainFolders(treeDir, [PLAN]);
  const plan = parsePlan(textIfThere(treeDir, PLAN));
  assertPlainFolders(treeDir, [...plan.write, ...plan.remove]);
  // Since the interruption, the user may have put a file of their own at one of these paths.
  const mayTouch = (path: string): boolean => {
    const text = textIfThere(treeDir, path);
    return text === undefined || isMarked(text);
  };
  applyPlan(treeDir, plan, mayTouch);
}

function parsePlan(text: string | undefined): Plan {
  try {
    const plan = JSON.parse(text ?? "") as Plan;
    if ([...plan.write, ...plan.remove].every(staysInside)) return plan;
  } catch {
    // A missing or unreadable plan means that the run stopped before it touched the tree.
  }
  return { write: [], remove: [] };
}

function applyPlan(treeDir: string, { write, remove }: Plan, mayTouch: (path: string) => boolean): void {
  const written = new Set(write.map(foldCase));
  const differsOnlyInCase = (path: string): boolean => written.has(foldCase(path));
  removeFiles(treeDir, remove.filter(differsOnlyInCase).filter(mayTouch));
  for (const folder of foldersOf(write)) mkdirSync(join(treeDir, folder), { recursive: true });
  const staged = new Set(readdirSync(join(treeDir, STAGING)));
  write.forEach((path, i) => {
    if (staged.has(String(i)) && mayTouch(path)) renameSync(join(treeDir, STAGING, String(i)), join(treeDir, path));
  });
  const obsolete = remove.filter((path) => !differsOnlyInCase(path) && mayTouch(path));
  removeFiles(treeDir, obsolete);
  removeStaging(treeDir);
}

function removeFiles(treeDir: string, paths: string[]): void {
  for (const path of paths) rmSync(join(treeDir, path), { force: true });
  for (const folder of foldersOf(paths).reverse()) {
    const dir = join(treeDir, folder);
    if (existsSync(dir) && readdirSync(dir).length === 0) rmdirSync(dir);
  }
}

function removeStaging(treeDir: string): void {
  rmSync(join(treeDir, STAGING), { recursive: true, force: true });
}

/** Runs `work` while no other process writes this tree. */
export async function withTreeLock<T>(treeDir: string, work: () => T | Promise<T>): Promise<T> {
  try {
    mkdirSync(treeDir, { recursive: true });
    return await withFileLock(join(treeDir, ".mcp-project"), work);
  } catch (error) {
    throw asOutputError(error, treeDir);
  }
}

const FIXES: Record<string, string> = {
  ENOSPC: "Free some disk space and run the command again.",
  EDQUOT: "Free some disk space and run the command again.",
  EEXIST: "-o must name a folder, and a file stands there.",
  ENOTDIR: "-o must name a folder, and a file stands on the way to it.",
  EISDIR: "A folder stands where the tree needs a file. Move it.",
};

/** Turns a system error into one that names the tree and says how to fix it. Other errors are returned unchanged. */
export function asOutputError(error: unknown, treeDir: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const fix = FIXES[systemCodeOf(error) ?? ""] ?? "Make the folder writable, or choose another with -o.";
  const reason = `Cannot write the tree at ${shownPath(treeDir)}: ${messageOf(error)}`;
  return new ProjectError("output", reason, fix, { cause: error });
}
