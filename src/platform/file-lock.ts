import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";
import { shownPath } from "../model/paths.js";

const CLAIM = /^\.mcp-project-busy-(\d+)-/;
/** A claim this old belongs to a dead process whose id was given to another. */
const ABANDONED_AFTER_MS = 5 * 60_000;
const ownClaims = new Set<string>();

/**
 * Runs `work` while no other process writes this tree. Each makes a claim of its own and withdraws it on seeing
 * another, so a killed process's claim can be removed at once with no race over who takes its place.
 */
export async function exclusively<T>(treeDir: string, work: () => T | Promise<T>): Promise<T> {
  const claim = `.mcp-project-busy-${process.pid}-${Math.random().toString(36).slice(2)}`;
  const withdraw = (): void => rmSync(join(treeDir, claim), { force: true });
  ownClaims.add(claim);
  try {
    mkdirSync(treeDir, { recursive: true });
    try {
      for (;;) {
        writeFileSync(join(treeDir, claim), "");
        if (!readdirSync(treeDir).some((name) => name !== claim && isLiveClaim(treeDir, name))) return await work();
        withdraw();
        await sleep(10 + Math.random() * 90);
      }
    } finally {
      withdraw();
    }
  } catch (error) {
    throw asOutputError(error, treeDir);
  } finally {
    ownClaims.delete(claim);
  }
}

/** Removes a dead claim as it finds it. */
function isLiveClaim(treeDir: string, name: string): boolean {
  const pid = Number(CLAIM.exec(name)?.[1]);
  if (!pid) return false;
  const stats = statSync(join(treeDir, name), { throwIfNoEntry: false });
  if (!stats) return false;
  const isRunning = pid === process.pid ? ownClaims.has(name) : exists(pid);
  if (isRunning && Date.now() - stats.mtimeMs < ABANDONED_AFTER_MS) return true;
  rmSync(join(treeDir, name), { force: true });
  return false;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === "EPERM";
  }
}

const MENDS: Record<string, string> = {
  ENOSPC: "Free some disk space and run the command again.",
  EDQUOT: "Free some disk space and run the command again.",
  EEXIST: "-o must name a folder, and a file stands there.",
  ENOTDIR: "-o must name a folder, and a file stands on the way to it.",
  EISDIR: "A folder stands where the tree needs a file. Move it.",
};

/** A system error becomes one that names the tree and the mend. Any other passes through. */
export function asOutputError(error: unknown, treeDir: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const mend = MENDS[systemCodeOf(error) ?? ""] ?? "Make the folder writable, or choose another with -o.";
  const reason = `Cannot write the tree at ${shownPath(treeDir)}: ${messageOf(error)}`;
  return new ProjectError("output", reason, mend, { cause: error });
}
