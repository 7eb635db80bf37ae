import { isAbsolute, relative, sep } from "node:path";

/** A relative path that is the same on every system: it has forward slashes and is never empty. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/") || ".";
}

/** A path as the user would type it from the current folder. */
export function shownPath(path: string): string {
  return isInside(".", path) ? relative(".", path) || "." : path;
}

/** The folder itself counts as inside. */
export function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}
