import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../platform/replace-file.js";
import { ProjectError } from "../model/errors.js";
import { isJsonObject, objectOr } from "../model/json.js";
import { shownPath } from "../model/paths.js";
import { textIfThere } from "../project/tree/drift.js";
import { assertPlainFolders, staysInside } from "../platform/paths.js";
import { fileDigest, type BuiltProject } from "./files/build-export.js";
import { MANIFEST_FILE, MANIFEST_VERSION, type Manifest } from "./manifest.js";

export function readManifest(dir: string): Manifest | undefined {
  const path = join(dir, MANIFEST_FILE);
  if (!existsSync(path)) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(textIfThere(dir, MANIFEST_FILE) ?? "");
  } catch {
    // Said below.
  }
  const { exportVersion, files, tools, cases } = objectOr(value);
  if (Number(exportVersion) > MANIFEST_VERSION)
    throw new ProjectError(
      "bad-input",
      `${shownPath(path)} was written by a newer mcp-project.`,
      "Upgrade mcp-project.",
    );
  if (isJsonObject(files) && Object.keys(files).every(staysInside) && [tools, cases].every(Array.isArray))
    return value as Manifest;
  throw new ProjectError(
    "bad-input",
    `${shownPath(path)} is damaged, or has merge-conflict markers.`,
    "Restore it from version control.",
  );
}

/** Writes what is new or still as we left it. Gives the files that the user changed, which stay. */
export function writeProject(dir: string, { files, manifest }: BuiltProject): string[] {
  const before = readManifest(dir)?.files ?? {};
  if (
    Object.keys(before).length === 0 &&
    ["package.json", "tsconfig.json"].some((path) => (textIfThere(dir, path) ?? files.get(path)) !== files.get(path))
  )
    throw new ProjectError("output", `${shownPath(dir)} holds another project.`, "Export to a new folder.");
  const paths = new Set([...files.keys(), ...Object.keys(before)]);
  assertPlainFolders(dir, paths);
  const kept: string[] = [];
  for (const path of paths) {
    const [found, wanted] = [textIfThere(dir, path), files.get(path)];
    if (found === wanted) continue;
    if (found !== undefined && fileDigest(found) !== before[path]) kept.push(path);
    else if (wanted === undefined) rmSync(join(dir, path), { force: true });
    else writeOwn(join(dir, path), wanted);
  }
  const lines = Object.entries(manifest).map(([key, value]) => {
    const text = Array.isArray(value)
      ? `[\n${value.map((item) => JSON.stringify(item)).join(",\n")}\n]`
      : JSON.stringify(value, undefined, 1);
    return `${JSON.stringify(key)}: ${text}`;
  });
  writeOwn(join(dir, MANIFEST_FILE), `{\n${lines.join(",\n")}\n}\n`);
  return kept;
}

/** A link is replaced and not followed, since it could lead out of the project. */
function writeOwn(path: string, text: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
  replaceFile(path, text);
}
