import { existsSync, lstatSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { ProjectError } from "../model/errors.js";
import { isJsonObject, objectOr } from "../model/json.js";
import type { Files } from "../model/output.js";
import { shownPath } from "../model/paths.js";
import { assertPlainFolders, staysInside } from "../platform/paths.js";
import { replaceFile } from "../platform/replace-file.js";
import { textIfThere } from "../project/tree/drift.js";
import { fileDigest, type BuiltExport } from "./files/build-export.js";
import { libraryGraph } from "./files/library.js";
import { MANIFEST_FILE, MANIFEST_VERSION, type Manifest } from "./manifest.js";
import { textFilesIn } from "./verify/audit.js";

export function readManifest(dir: string): Manifest | undefined {
  if (!existsSync(join(dir, MANIFEST_FILE))) return undefined;
  const shown = shownPath(join(dir, MANIFEST_FILE));
  let value: unknown;
  try {
    value = JSON.parse(textIfThere(dir, MANIFEST_FILE) ?? "");
  } catch {
    // The check below reports the file as damaged.
  }
  const { exportVersion, files, tools, cases } = objectOr(value);
  if (Number(exportVersion) > MANIFEST_VERSION)
    throw new ProjectError("bad-input", `${shown} was written by a newer mcp-project.`, "Upgrade mcp-project.");
  if (isJsonObject(files) && Object.keys(files).every(staysInside) && [tools, cases].every(Array.isArray))
    return value as Manifest;
  const reason = `${shown} is damaged, or has merge-conflict markers.`;
  throw new ProjectError("bad-input", reason, "Restore it from version control.");
}

/** Writes every file that the user has not changed, and gives the paths of those that were kept. */
export async function writeExport(dir: string, { files, manifest }: BuiltExport): Promise<string[]> {
  const previous = readManifest(dir);
  const before = previous?.files ?? {};
  const differs = (path: string): boolean => (textIfThere(dir, path) ?? files.get(path)) !== files.get(path);
  if (Object.keys(before).length === 0 && ["package.json", "tsconfig.json"].some(differs))
    throw new ProjectError("output", `${shownPath(dir)} holds another project.`, "Export to a new folder.");
  const paths = new Set([...files.keys(), ...Object.keys(before)]);
  assertPlainFolders(dir, paths);
  if (previous) await assertUpgradable(dir, previous, files);
  const kept: string[] = [];
  for (const path of paths) {
    const [found, wanted] = [textIfThere(dir, path), files.get(path)];
    if (found === wanted) continue;
    if (found !== undefined && fileDigest(found) !== before[path]) kept.push(path);
    else if (wanted === undefined) rmSync(join(dir, path), { force: true });
    else writeFile(join(dir, path), wanted);
  }
  const lines = Object.entries(manifest).map(([key, value]) => {
    const text = Array.isArray(value)
      ? `[\n${value.map((item) => JSON.stringify(item)).join(",\n")}\n]`
      : JSON.stringify(value, undefined, 1);
    return `${JSON.stringify(key)}: ${text}`;
  });
  writeFile(join(dir, MANIFEST_FILE), `{\n${lines.join(",\n")}\n}\n`);
  return kept;
}

/** A symbolic link is replaced and not followed, since it could lead out of the export. */
function writeFile(path: string, text: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
  replaceFile(path, text);
}

/** Refuses to replace the `lib/` of another version while a file that the user changed or added depends on it. */
async function assertUpgradable(dir: string, previous: Manifest, files: Files): Promise<void> {
  const { entries, modules } = libraryGraph();
  const outdated = Object.keys(previous.files).filter(
    (path) => path.startsWith("lib/") && fileDigest(modules[path.slice(4)]?.text ?? "") !== previous.files[path],
  );
  if (outdated.length === 0) return;
  const { rewriteImports } = await import("../typescript/link-modules.js");
  const isEntry = (path: string): boolean => Object.values(entries).some((entry) => `lib/${entry.path}` === path);
  const conflicts = textFilesIn(dir).filter((path) => {
    const text = textIfThere(dir, path) ?? "";
    if (text === files.get(path) || fileDigest(text) === previous.files[path]) return false;
    // The main.ts of version 0.1.0, whose manifest names no validator, passes an option that has another name here.
    if (outdated.includes(path) || (path === "src/main.ts" && !previous.validator)) return true;
    if (path === "package.json")
      return Object.keys(JSON.parse(files.get(path) ?? "").dependencies).some((name) => !text.includes(`"${name}"`));
    const imported: string[] = [];
    try {
      if (/\.[cm]?[jt]s$/.test(path)) rewriteImports(text, (specifier) => (imported.push(specifier), specifier));
    } catch {
      // A file that does not parse is broken whichever lib/ it has.
    }
    const targets = imported.map((specifier) => posix.join(posix.dirname(path), specifier).replace(/\.js$/, ".ts"));
    return targets.some((target) => outdated.includes(target) && !(isEntry(target) && files.has(target)));
  });
  if (conflicts.length > 0)
    throw new ProjectError(
      "output",
      `${shownPath(dir)} has the lib/ of another mcp-project version, and your changes depend on it: ${conflicts.join(", ")}. Nothing was written.`,
      "Move those files out of the folder, export again, and repeat your changes in the new files. Or export to a new folder.",
    );
}
