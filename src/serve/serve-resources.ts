import { unescape } from "node:querystring";
import { ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { ProjectError } from "../model/errors.js";
import type { Resources } from "./service.js";

/** MCP allows at most this many values in a completion result. */
const MAX_COMPLETIONS = 100;

export function serveResources(server: Server, resources: Resources): void {
  server.registerCapabilities({ resources: {}, completions: {} });
  server.setRequestHandler("resources/list", async () => ({ resources: await resources.list() }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: resources.templates }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    try {
      return { contents: await resources.read(uri) };
    } catch (error) {
      if (error instanceof ProjectError && error.code === "usage") throw new ResourceNotFoundError(uri, error.message);
      throw error;
    }
  });
  server.setRequestHandler("completion/complete", async ({ params: { ref, argument, context } }) => {
    const all =
      ref.type === "ref/resource" ? await resources.choices(ref.uri, argument.name, context?.arguments ?? {}) : [];
    const plain = (text: string): string => unescape(text).toLowerCase().replace(/^\//, "");
    const typed = plain(argument.value);
    const containing = all.filter((one) => plain(one).includes(typed));
    const matches = [...new Set([...containing.filter((one) => plain(one).startsWith(typed)), ...containing])];
    const values = matches.slice(0, MAX_COMPLETIONS);
    return { completion: { values, total: matches.length, hasMore: matches.length > values.length } };
  });
}
