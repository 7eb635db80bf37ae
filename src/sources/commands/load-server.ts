import { resolve } from "node:path";
import { REDACTED } from "../../secrets/redact.js";
import { maskArguments } from "../../secrets/mask.js";
import type { SourceTool } from "../../model/server.js";
import type { LoadLocated } from "../located-source.js";
import { readWorkspace } from "./workspace.js";

/** Lists a workspace's commands as tools. Help and versions are left out, since they differ between machines. */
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

/** Hides secrets in a package script, which may set a token inline. */
export function maskScript(script: string): string {
  return maskArguments(script.split(" "), () => REDACTED).join(" ");
}
