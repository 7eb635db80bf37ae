import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../platform/disk.js";
import { ProjectError } from "../../model/errors.js";
import { shownPath } from "../../model/paths.js";
import type { Vocabulary } from "../../search/rank/vocabulary.js";

const VOCABULARY_FILE = "mcp-project.words.json";

/** The project's own synonyms, from beside the lock file. */
export async function readVocabulary(treeDir: string): Promise<Vocabulary> {
  const path = join(treeDir, VOCABULARY_FILE);
  if (!existsSync(path)) return [];
  const { parseJsonc } = await import("../../platform/config-text.js");
  const groups = parseJsonc(readText(path, "vocabulary"), shownPath(path));
  const isGroup = (group: unknown): group is string[] =>
    Array.isArray(group) && group.every((word) => typeof word === "string");
  if (Array.isArray(groups) && groups.every(isGroup)) return groups;
  const mend = 'Write it as [["ticket", "issue"], ["room", "channel"]].';
  throw new ProjectError("bad-input", `${shownPath(path)} is not a list of groups of words.`, mend);
}
