import { isAbsolute, relative, sep } from "node:path";

/** The way from one place to another as a committed file holds it: with forward slashes, and never empty. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/") || ".";
}

/** A path as the user would type it from the current folder. */
export function shownPath(path: string): string {
  return isInside(".", path) ? relative(".", path) || "." : path;
}

/** Whether the path is the folder itself or lies under it. */
export function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}
