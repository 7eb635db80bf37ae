import { realpathSync, statSync, type Stats } from "node:fs";

// A path that cannot be examined counts as absent here. Whoever goes on to read it gets the reason.

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() === true;
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() === true;
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** What lies behind any symbolic links, or the path itself where nothing does. */
export function behindLinks(path: string): string {
  return statsOf(path) ? realpathSync(path) : path;
}
