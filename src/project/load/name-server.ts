import type { Lock } from "../../model/lock.js";
import { nameTools, type NamingOptions } from "../../model/names.js";
import type { Server, SourceTool } from "../../model/server.js";

/** Gives each tool a function name, reusing the lock file's. It runs before selection, so that names stay stable. */
export function nameServer(
  server: Server<SourceTool>,
  lock: Lock | undefined,
  sanitize?: NamingOptions["sanitize"],
): Server {
  const known = lock?.servers.find(({ name }) => name === server.name)?.tools ?? [];
  const given = new Map(known.map((tool) => [tool.name, tool.function]));
  return { ...server, tools: nameTools(server.tools, { given, sanitize }) };
}
