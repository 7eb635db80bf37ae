import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ProjectError } from "../../model/errors.js";
import { LOCK_FILE } from "../../model/lock.js";
import { foldCase } from "../../model/names.js";
import type { Files } from "../../model/output.js";
import { shownPath } from "../../model/paths.js";
import { hasDrift, isMarked, textIfThere, type Drift } from "./drift.js";
import { assertPlainFolders, foldersOf, staysInside } from "../../platform/paths.js";

// New files are written here first. The plan comes last, so where there is one, every staged file is whole
// and any later run can carry it out. Until then the tree has not been touched.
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
  const write = [...drift.added, ...drift.changed].sort((a, b) => turnOf(a) - turnOf(b));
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
  carryOut(treeDir, plan, () => true);
}

/** The lock file leads, so that a half-written tree never passes for current. A file follows what it imports. */
function turnOf(path: string): number {
  if (path === LOCK_FILE) return 0;
  if (path === "client.ts" || path.includes("/types/")) return 1;
  return posix.basename(path) === "index.ts" || !path.endsWith(".ts") ? 3 : 2;
}

export function completeInterrupted(treeDir: string): void {
  if (!wasInterrupted(treeDir)) return;
  assertPlainFolders(treeDir, [PLAN]);
  const plan = parsePlan(textIfThere(treeDir, PLAN));
  assertPlainFolders(treeDir, [...plan.write, ...plan.remove]);
  // The user may have put a file of their own there since.
  const mayTouch = (path: string): boolean => {
    const text = textIfThere(treeDir, path);
    return text === undefined || isMarked(text);
  };
  carryOut(treeDir, plan, mayTouch);
}

function parsePlan(text: string | undefined): Plan {
  try {
    const plan = JSON.parse(text ?? "") as Plan;
    if ([...plan.write, ...plan.remove].every(staysInside)) return plan;
  } catch {
    // No plan: the run stopped while staging.
  }
  return { write: [], remove: [] };
}

function carryOut(treeDir: string, { write, remove }: Plan, mayTouch: (path: string) => boolean): void {
  const written = new Set(write.map(foldCase));
  const isRespelt = (path: string): boolean => written.has(foldCase(path));
  removeFiles(treeDir, remove.filter(isRespelt).filter(mayTouch));
  for (const folder of foldersOf(write)) mkdirSync(join(treeDir, folder), { recursive: true });
  const staged = new Set(readdirSync(join(treeDir, STAGING)));
  write.forEach((path, i) => {
    if (staged.has(String(i)) && mayTouch(path)) renameSync(join(treeDir, STAGING, String(i)), join(treeDir, path));
  });
  removeFiles(
    treeDir,
    remove.filter((path) => !isRespelt(path) && mayTouch(path)),
  );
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
