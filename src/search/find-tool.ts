import { ProjectError } from "../model/errors.js";
import { isCallable, type FoundTool, type Server } from "../model/server.js";
import { qualifiedNames } from "./filter.js";
import { didYouMean } from "../model/nearest.js";

/** The tool that `server/tool` or a unique bare name means, by wire or function name. A near miss is never taken. */
export function findTool(servers: readonly Server[], reference: string, isSelection = false): FoundTool {
  const named = (server: Server, name: string): FoundTool[] => {
    const tool = server.tools.find((t) => t.name === name) ?? server.tools.find((t) => t.function === name);
    return tool ? [{ server, tool }] : [];
  };
  const qualified = servers
    .filter(({ name }) => reference.startsWith(`${name}/`))
    .flatMap((server) => named(server, reference.slice(server.name.length + 1)));
  const exact = qualified.length > 0 ? qualified : servers.flatMap((server) => named(server, reference));
  // A workspace's script also goes by its bare name.
  const [found, ...rivals] =
    exact.length > 0
      ? exact
      : servers.flatMap((server) => (isCallable(server) ? [] : named(server, `run:${reference}`)));
  if (!found) {
    const mend = servers.some(({ name }) => name === reference)
      ? `That is a server. Name one of its tools, as ${reference}/TOOL.`
      : didYouMean(reference, qualifiedNames(servers), "`mcp-project inspect` lists the tools.");
    throw new ProjectError(
      "usage",
      `There is no tool ${JSON.stringify(reference)}${isSelection ? " among those selected" : ""}.`,
      mend,
    );
  }
  if (rivals.length > 0) {
    const choices = [found, ...rivals].map(({ server, tool }) => `${server.name}/${tool.function}`);
    throw new ProjectError(
      "usage",
      `Several servers have a tool ${JSON.stringify(reference)}.`,
      `Name one: ${choices.join(", ")}.`,
    );
  }
  return found;
}
