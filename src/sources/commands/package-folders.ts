import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { parse as parseYaml } from "yaml";
import { readText } from "../../platform/disk.js";
import { messageOf, ProjectError } from "../../model/errors.js";
import { compareText, listOr, objectOr, type Json, type JsonObject } from "../../model/json.js";
import { shownPath } from "../../model/paths.js";

/** The packages of a monorepo, from its root and with forward slashes. */
export function packageFolders(root: string, manifest: JsonObject): string[] {
  const patterns = listOr(declaredGlobs(root, manifest)).map(
    (glob) => `${String(glob).replace(/(?<=^!?)\/|\/$/g, "")}/package.json`,
  );
  return globSync(patterns, {
    cwd: root,
    ignore: "**/node_modules/**",
    expandDirectories: false,
  })
    .map((path) => posix.dirname(path))
    .filter((folder) => folder !== "." && !folder.startsWith("../"))
    .sort(compareText);
}

function declaredGlobs(root: string, { workspaces }: JsonObject): Json | undefined {
  const pnpmFile = join(root, "pnpm-workspace.yaml");
  if (!existsSync(pnpmFile)) return Array.isArray(workspaces) ? workspaces : objectOr(workspaces).packages;
  const text = readText(pnpmFile, "workspace");
  try {
    return objectOr(parseYaml(text)).packages;
  } catch (error) {
    throw new ProjectError(
      "bad-input",
      `${shownPath(pnpmFile)} cannot be read: ${messageOf(error).split("\n")[0]}`,
      "Mend it.",
    );
  }
}
