import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";

/** Resolves symbolic links as Node does when it loads a module. The end of the path need not exist yet. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return realpathSync(absolute);
  return absolute === dirname(absolute) ? absolute : join(realPath(dirname(absolute)), basename(absolute));
}

/** Whether a relative path stays inside its folder. An edited lock file must not lead to a file outside the tree. */
export function staysInside(path: string): boolean {
  return path.split("/").every((segment) => /^[^\\:]+$/.test(segment) && segment !== "." && segment !== "..");
}

/** Lists every folder that contains one of these files, with parents before their children. */
export function foldersOf(paths: Iterable<string>): string[] {
  const folders = new Set<string>();
  for (const path of paths) for (let dir = posix.dirname(path); dir !== "."; dir = posix.dirname(dir)) folders.add(dir);
  return [...folders].sort((a, b) => a.length - b.length);
}

/** Throws if a folder of these paths is really a file, or is a symbolic link, which could lead outside the tree. */
export function assertPlainFolders(treeDir: string, paths: Iterable<string>): void {
  for (const folder of foldersOf(paths)) {
    const stats = lstatSync(join(treeDir, folder), { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) continue;
    const what = stats.isSymbolicLink() ? "a symbolic link" : "a file";
    const reason = `${shownPath(join(treeDir, folder))} is ${what}, and the tree needs a folder there.`;
    throw new ProjectError("output", reason, "Move it, or choose another name with --folder or -o.");
  }
}
