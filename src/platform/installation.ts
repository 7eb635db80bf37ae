import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Loads and resolves from this copy of mcp-project, whatever the script's project has installed. */
export const requireOwn = createRequire(import.meta.url);

/** Maps each module that a script may import without installing it to the name of its file in dist/. */
export const SUPPLIED_MODULES: ReadonlyMap<string, string> = new Map([
  ["mcp-project", "index"],
  ["mcp-project/runtime", "runtime"],
]);

export function builtFile(name: string): string {
  return join(dirname(requireOwn.resolve("mcp-project/package.json")), "dist", name);
}
