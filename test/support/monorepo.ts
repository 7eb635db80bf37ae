import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

/** Makes each symbolic link, as a package manager does for a workspace. Both paths start from `dir`. */
export function link(dir: string, links: Record<string, string>) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    symlinkSync(join(dir, target), join(dir, path), "junction");
  }
}
