import { basename, join, resolve, sep } from "node:path";
import { SKILL_FILE, skillFile, skillName } from "../../emit/skill.js";
import { ProjectError, type Warn } from "../../model/errors.js";
import type { Lock } from "../../model/lock.js";
import { portablePath, shownPath } from "../../model/paths.js";
import { measureDrift, type Drift } from "./drift.js";
import { exclusively } from "../../platform/file-lock.js";
import { completeInterrupted, writeTree } from "./staging.js";

export interface SkillUpdate {
  treeDir: string;
  /** Relative to the tree. */
  folder: string;
  model: Pick<Lock, "servers" | "options">;
  check: boolean;
  warn: Warn;
}

/** Brings the SKILL.md up to date, as safely as the tree. The drift's paths are relative to the tree. */
export async function updateSkill({ treeDir, folder, model, check, warn }: SkillUpdate): Promise<Drift> {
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
    if (drift.inTheWay.length > 0)
      throw new ProjectError(
        "output",
        `${shownPath(join(dir, SKILL_FILE))} was not written by mcp-project, so it is left as it is.`,
        "Move it away, or choose another folder with --skill.",
      );
    writeTree(dir, files, drift);
    return drift;
  };
  const { added, changed, inTheWay } = check ? measureDrift(dir, files, undefined) : await exclusively(dir, write);
  const fromTree = (paths: string[]): string[] => paths.map((path) => join(folder, path).replaceAll(sep, "/"));
  return { added: fromTree(added), changed: fromTree(changed), removed: [], inTheWay: fromTree(inTheWay) };
}
