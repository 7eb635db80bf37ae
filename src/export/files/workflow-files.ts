import { basename, posix, resolve } from "node:path";
import { readText } from "../../platform/disk.js";
import { importTarget } from "../../typescript/resolve-import.js";
import { emitServerCode } from "../../emit/code/server-code.js";
import { ProjectError } from "../../model/errors.js";
import { DEFAULT_OUTPUT, type Files } from "../../model/output.js";
import { portablePath } from "../../model/paths.js";
import type { Server } from "../../model/server.js";
import { filterServers } from "../../search/filter.js";
import { mapImports } from "./library-files.js";

const CLIENT = `export { call } from "../../lib/export/shipped/own-workflows.js";
export type { CallOptions, WholeResult } from "../../lib/runtime/call-options.js";
export { ToolError } from "../../lib/runtime/tool-error.js";
`;

export interface Origin {
  treeDir: string;
  unsaved?: ReadonlyMap<string, string> | undefined;
}

export function workflowPath(server: string, file: string): string {
  return `src/workflows/${server}/${file.replace(/\.mts$/, ".ts")}`;
}

/** The workflows, the user's files that they import, and the typed functions that they call. */
export async function workflowFiles(servers: readonly Server[], { treeDir, unsaved }: Origin): Promise<Files> {
  const files: Files = new Map();
  for (const { name, connection, tools } of servers) {
    if (connection.kind !== "workflow") continue;
    const folder = resolve(treeDir, connection.folder);
    const placeOf = (path: string): string =>
      workflowPath(name, portablePath(folder, path).replaceAll("../", "outer/"));
    const paths = new Set(
      tools.flatMap(({ binding }) => (binding.kind === "workflow" ? resolve(folder, binding.file) : [])),
    );
    for (const path of paths) {
      const linkTo = (target: string): string =>
        posix
          .relative(posix.dirname(placeOf(path)), target)
          .replace(/^(?!\.\.)/, "./")
          .replace(/\.ts$/, ".js");
      const source = unsaved?.get(path) ?? readText(path, "workflow").replaceAll("\r\n", "\n");
      const text = mapImports(source, (specifier) => {
        const target = importTarget(specifier, path, treeDir);
        if (target.kind === "client" || /^mcp-project(\/runtime)?$/.test(specifier))
          return linkTo("src/servers/client.ts");
        if (target.kind === "server") return linkTo(`src/servers/${target.server}/index.ts`);
        if (target.kind === "other" && !specifier.startsWith(".")) return specifier;
        if (target.kind === "other" || !target.path.endsWith("ts"))
          throw new ProjectError(
            "bad-input",
            `${basename(path)} imports ${specifier}, which is not TypeScript and cannot be exported.`,
            "Make it a .ts file.",
          );
        paths.add(target.path);
        return linkTo(placeOf(target.path));
      });
      files.set(placeOf(path), text);
    }
  }
  if (files.size === 0) return files;
  files.set("src/servers/client.ts", CLIENT);
  const chosen = servers.flatMap(({ tools }) => tools.flatMap((tool) => tool.uses ?? []));
  for (const server of chosen.length > 0 ? filterServers(servers, { chosen }) : []) {
    const code = await emitServerCode(
      server,
      { ...DEFAULT_OUTPUT, header: "Typed functions for the workflows to call." },
      () => {},
    );
    for (const [path, text] of code) files.set(`src/servers/${path}`, text);
  }
  return files;
}
