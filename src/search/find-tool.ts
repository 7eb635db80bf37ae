import { ProjectError } from "../model/errors.js";
import { isCallable, type FoundTool, type Server } from "../model/server.js";
import { nearestToolAdvice } from "./filter.js";

/** Finds a tool by `server/tool` or a unique bare name, as wire or function name. A near miss is only suggested. */
export function findTool(servers: readonly Server[], reference: string, isSelection = false): FoundTool {
  const named = (server: Server, name: string): FoundTool[] => {
    const tool = server.tools.find((t) => t.name === name) ?? server.tools.find((t) => t.function === name);
    return tool ? [{ server, tool }] : [];
  };
  const qualified = servers
    .filter(({ name }) => reference.startsWith(`${name}/`))
    .flatMap((server) => named(server, reference.slice(server.name.length + 1)));
  const exact = qualified.length > 0 ? qualified : servers.flatMap((server) => named(server, reference));
  // A workspace script named `run:build` can also be given as `build`.
  const [found, ...others] =
    exact.length > 0
      ? exact
      : servers.flatMap((server) => (isCallable(server) ? [] : named(server, `run:${reference}`)));
  const quoted = JSON.stringify(reference);
  if (!found) {
    const fix = servers.some(({ name }) => name === reference)
      ? `That is a server. Name one of its tools, as ${reference}/TOOL.`
      : nearestToolAdvice(reference, servers);
    throw new ProjectError("usage", `There is no tool ${quoted}${isSelection ? " among those selected" : ""}.`, fix);
  }
  if (others.length > 0) {
    const choices = [found, ...others].map(({ server, tool }) => `${server.name}/${tool.function}`);
    throw new ProjectError("usage", `Several servers have a tool ${quoted}.`, `Name one: ${choices.join(", ")}.`);
  }
  return found;
}
