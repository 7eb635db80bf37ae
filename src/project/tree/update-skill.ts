import { basename, join, resolve, sep } from "node:path";
import { isExplainedByUpgrade } from "../../emit/layout.js";
import { SKILL_FILE, skillFile, skillName } from "../../emit/skill.js";
import { ProjectError, type Warn } from "../../model/errors.js";
import type { Lock } from "../../model/lock.js";
import { portablePath, shownPath } from "../../model/paths.js";
import { measureDrift, type Drift } from "./drift.js";
import { completeInterrupted, withTreeLock, writeTree } from "./staging.js";

export interface SkillUpdate {
  treeDir: string;
  /** The skill's folder, relative to the tree. */
  folder: string;
  model: Pick<Lock, "servers" | "options">;
  /** The layout that the lock file held before this run. */
  recordedLayout: number | undefined;
  check: boolean;
  warn: Warn;
}

/** Brings SKILL.md up to date, with the same lock and staging as the tree. Returned paths are relative to the tree. */
export async function updateSkill(update: SkillUpdate): Promise<Drift> {
  const { treeDir, folder, model, recordedLayout, check, warn } = update;
  const dir = resolve(treeDir, folder);
  const name = skillName(basename(dir));
  if (name !== basename(dir) || name === "skills") {
    warn(
      `A skill needs a folder of its own, named in lower case with hyphens, such as .claude/skills/tools. ${shownPath(dir)} may not be found.`,
    );
  }
  const fromSkill = portablePath(dir, treeDir);
  // The project is taken to be the nearest folder that holds both.
  const fromProject = fromSkill.replace(/^(\.\.?(\/|$))+/, "") || basename(treeDir);
  const files = new Map([[SKILL_FILE, skillFile(model.servers, model.options, { name, fromSkill, fromProject })]]);
  const write = (): Drift => {
    completeInterrupted(dir);
    const drift = measureDrift(dir, files, undefined);
    if (drift.inTheWay.length > 0) {
      const fix = "Move it away, or choose another folder with --skill.";
      throw new ProjectError(
        "output",
        `${shownPath(join(dir, SKILL_FILE))} was not written by mcp-project, so it is left as it is.`,
        fix,
      );
    }
    writeTree(dir, files, drift);
    return drift;
  };
  const { added, changed, inTheWay } = check ? measureDrift(dir, files, undefined) : await withTreeLock(dir, write);
  const fromTree = (paths: string[]): string[] => paths.map((path) => join(folder, path).replaceAll(sep, "/"));
  const isFromUpgrade = changed.length > 0 && isExplainedByUpgrade({ path: SKILL_FILE }, recordedLayout);
  return {
    added: fromTree(added),
    changed: fromTree(changed),
    removed: [],
    inTheWay: fromTree(inTheWay),
    isFromUpgrade,
  };
}
