import { ProjectError, type Warn } from "../../../model/errors.js";
import { isJsonObject, type JsonObject } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";

/** Follows the cursors of `tools/list` to the end. The tools are not validated, so that an odd one spoils no others. */
export async function listEveryPage(
  readPage: (params: { cursor?: string }) => Promise<JsonObject>,
  { name, warn }: { name: string; warn: Warn },
): Promise<unknown[]> {
  const tools: unknown[] = [];
  const cursors = new Set<string>();
  let params: { cursor?: string } = {};
  for (;;) {
    const { tools: listed = null, nextCursor } = await readPage(params);
    // Go servers write an empty list as null.
    if (listed !== null && !Array.isArray(listed)) {
      throw new ProjectError(
        "unreachable",
        `${name}: "tools" in the server's tool list is not an array.`,
        "Report this to the server's makers.",
      );
    }
    const cursor = typeof nextCursor === "string" && nextCursor !== "" ? nextCursor : undefined;
    const repeats = cursor !== undefined && cursors.has(cursor);
    const known = new Set(repeats ? tools.map(identityOf) : []);
    for (const tool of listed ?? []) if (!known.has(identityOf(tool))) tools.push(tool);

    // Pages are counted too, because an endless run of empty pages would never reach the limit on tools.
    if (Math.max(tools.length, cursors.size) > LIMITS.toolsPerServer) {
      throw new ProjectError(
        "limit",
        `${name}: the server lists more than ${LIMITS.toolsPerServer} ${tools.length > LIMITS.toolsPerServer ? "tools" : "pages of tools"}, which is the limit.`,
        "Set the server to offer fewer tools.",
      );
    }
    if (repeats) warn(`${name}: the server repeated a page cursor, so its tool list may be incomplete.`);
    if (repeats || cursor === undefined) return tools;
    cursors.add(cursor);
    params = { cursor };
  }
}

function identityOf(tool: unknown): unknown {
  return isJsonObject(tool) ? tool.name : tool;
}
