import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Loads and resolves from this copy of mcp-project, whatever the script's project has installed. */
export const requireOwn = createRequire(import.meta.url);

export function builtFile(name: string): string {
  return join(dirname(requireOwn.resolve("mcp-project/package.json")), "dist", name);
}
