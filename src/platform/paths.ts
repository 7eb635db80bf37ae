import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";

/** Node loads a module by its real path, so paths in the tree must be relative to that. It need not exist yet. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return realpathSync(absolute);
  return absolute === dirname(absolute) ? absolute : join(realPath(dirname(absolute)), basename(absolute));
}

/** The lock file is committed, so whoever could edit it must not be able to name a path outside the tree. */
export function staysInside(path: string): boolean {
  return path.split("/").every((segment) => /^[^\\:]+$/.test(segment) && segment !== "." && segment !== "..");
}

/** Every folder on the way to these files, parents first. */
export function foldersOf(paths: Iterable<string>): string[] {
  const folders = new Set<string>();
  for (const path of paths) for (let dir = posix.dirname(path); dir !== "."; dir = posix.dirname(dir)) folders.add(dir);
  return [...folders].sort((a, b) => a.length - b.length);
}

/** Refuses to go through a link, which could lead anywhere, or through a file that stands where a folder must. */
export function assertPlainFolders(treeDir: string, paths: Iterable<string>): void {
  for (const folder of foldersOf(paths)) {
    const stats = lstatSync(join(treeDir, folder), { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) continue;
    const what = stats.isSymbolicLink() ? "a symbolic link" : "a file";
    const reason = `${shownPath(join(treeDir, folder))} is ${what}, and the tree needs a folder there.`;
    throw new ProjectError("output", reason, "Move it, or choose another name with --folder or -o.");
  }
}
