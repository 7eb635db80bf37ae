import { resolve } from "node:path";
import { REDACTED } from "../../secrets/redact.js";
import { maskArguments } from "../../secrets/mask.js";
import type { SourceTool } from "../../model/server.js";
import type { LoadLocated } from "../located-source.js";
import { readWorkspace } from "./workspace.js";

/** What can be run in a workspace, without the help and versions, which differ between machines. */
export const loadServer: LoadLocated = async ({ location, folder: name = "" }, _, context) => {
  const { commands, files } = readWorkspace(resolve(context.treeDir, location), (message) =>
    context.warn(`${name}: ${message}`),
  );
  for (const path of files) context.watcher?.file(path);
  const tools = commands.map(({ name: own, group, description, version: _version, ...binding }): SourceTool => ({
    name: own,
    description: maskScript(description),
    input: { type: "object" },
    tags: [group],
    binding: { kind: "command", ...binding },
  }));
  return { server: { name, connection: { kind: "none" }, tools }, secrets: {} };
};

/** A script's text may set a token. */
export function maskScript(script: string): string {
  return maskArguments(script.split(" "), () => REDACTED).join(" ");
}
