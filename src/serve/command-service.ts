import { resolve } from "node:path";
import { ProjectError, type Warn } from "../model/errors.js";
import { isInside } from "../model/paths.js";
import { ownTool } from "./own-tool.js";
import type { ServedTool } from "./service.js";
import { realPath } from "../platform/paths.js";
import { commandInfo, listCommands } from "../sources/commands/command-info.js";

/** Two tools that describe the commands under `roots`. `isServed` says whether the selection keeps a command. */
export function commandService(
  roots: readonly string[],
  isServed: (root: string, name: string) => boolean,
  warn: Warn,
): ServedTool[] {
  const rootOf = (projectPath = "."): string => {
    const path = realPath(resolve(roots[0] ?? ".", projectPath));
    if (roots.some((root) => isInside(root, path))) return path;
    throw new ProjectError("usage", `${projectPath} is outside the folders that this server was given.`);
  };
  const projectPath = {
    type: "string",
    description: "A folder with a package.json. The default is the workspace's root",
  };
  return [
    ownTool<{ projectPath?: string }>(
      {
        name: "list-available-tools",
        description: "List what can be run in a workspace's terminal: scripts, binaries and the package manager.",
        properties: { projectPath },
        readOnly: true,
      },
      async (input) => {
        const root = rootOf(input.projectPath);
        return JSON.stringify(listCommands(root, warn).filter(({ name }) => isServed(root, name)));
      },
    ),
    ownTool<{ toolName: string; projectPath?: string }>(
      {
        name: "get-tool-info",
        description: "Get one command's version and help text. No script is run.",
        properties: { toolName: { type: "string" }, projectPath },
        required: ["toolName"],
        readOnly: true,
      },
      async (input) => {
        const root = rootOf(input.projectPath);
        if (![input.toolName, `run:${input.toolName}`].some((name) => isServed(root, name))) {
          const fix = "Use list-available-tools.";
          throw new ProjectError("usage", `There is no command ${JSON.stringify(input.toolName)} here.`, fix);
        }
        return JSON.stringify(await commandInfo(root, input.toolName));
      },
    ),
  ];
}
