import { unescape } from "node:querystring";
import { ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { ProjectError } from "../model/errors.js";
import type { Resources } from "./service.js";

/** The protocol's own cap. */
const MOST_COMPLETIONS = 100;

export function serveResources(server: Server, resources: Resources): void {
  server.registerCapabilities({ resources: {}, completions: {} });
  server.setRequestHandler("resources/list", async () => ({ resources: await resources.list() }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: resources.templates }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    try {
      return { contents: await resources.read(uri) };
    } catch (error) {
      throw error instanceof ProjectError && error.code === "usage"
        ? new ResourceNotFoundError(uri, error.message)
        : error;
    }
  });
  server.setRequestHandler("completion/complete", async ({ params: { ref, argument, context } }) => {
    const all =
      ref.type === "ref/resource" ? await resources.choices(ref.uri, argument.name, context?.arguments ?? {}) : [];
    const plain = (text: string): string => unescape(text).toLowerCase().replace(/^\//, "");
    const typed = plain(argument.value);
    const values = [
      ...new Set([
        ...all.filter((one) => plain(one).startsWith(typed)),
        ...all.filter((one) => plain(one).includes(typed)),
      ]),
    ];
    return {
      completion: {
        values: values.slice(0, MOST_COMPLETIONS),
        total: values.length,
        hasMore: values.length > MOST_COMPLETIONS,
      },
    };
  });
}
