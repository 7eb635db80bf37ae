import { basename, resolve } from "node:path";
import { emitServerCode } from "../../emit/code/server-code.js";
import { ProjectError } from "../../model/errors.js";
import { DEFAULT_OUTPUT, type Files } from "../../model/output.js";
import { portablePath } from "../../model/paths.js";
import type { Server } from "../../model/server.js";
import { readText } from "../../platform/disk.js";
import { filterServers } from "../../search/filter.js";
import type { SourceContext } from "../../sources/source-reader.js";
import { packageOf, type ImportTarget } from "../../typescript/resolve-import.js";
import { specifierOf, type Library } from "./library.js";

const CLIENT = "src/servers/client.ts";

export type Origin = Pick<SourceContext, "treeDir" | "unsaved">;

export function workflowPath(server: string, file: string): string {
  return `src/workflows/${server}/${file.replace(/\.mts$/, ".ts")}`;
}

/** Gives the workflows, the user's files that they import, and the typed functions that they call. */
export async function workflowFiles(servers: readonly Server[], origin: Origin, library: Library): Promise<Files> {
  const { treeDir, unsaved } = origin;
  const read = (path: string): string => unsaved?.get(path) ?? readText(path, "workflow").replaceAll("\r\n", "\n");
  const files: Files = new Map();
  for (const { name, connection, tools } of servers) {
    if (connection.kind !== "workflow") continue;
    const { linkModules } = await import("../../typescript/link-modules.js");
    const folder = resolve(treeDir, connection.folder);
    const placeOf = (path: string): string =>
      workflowPath(name, portablePath(folder, path).replaceAll("../", "outer/"));
    const link = (target: ImportTarget, specifier: string, importer: string): string => {
      const place = placeOf(importer);
      if (target.kind === "client" || target.kind === "runtime") return specifierOf(CLIENT, place);
      if (target.kind === "server") return specifierOf(`src/servers/${target.server}/index.ts`, place);
      if (target.kind === "file" && target.path.endsWith("ts")) return specifierOf(placeOf(target.path), place);
      if (specifier.startsWith(".")) {
        const reason = `${basename(importer)} imports ${specifier}, which is not TypeScript and cannot be exported.`;
        throw new ProjectError("bad-input", reason, "Make it a .ts file.");
      }
      const needed = packageOf(specifier);
      if (needed) library.packages.add(needed);
      return specifier;
    };
    const entries = tools.flatMap(({ binding }) => (binding.kind === "workflow" ? resolve(folder, binding.file) : []));
    for (const [path, code] of linkModules(entries, treeDir, { read, link })) files.set(placeOf(path), code);
  }
  if (files.size === 0) return files;
  const client = `export { call } from ${library.from("call", CLIENT)};
export type { CallOptions, WholeResult } from ${library.from("CallOptions", CLIENT)};
export { ToolError } from ${library.from("ToolError", CLIENT)};\n`;
  files.set(CLIENT, client);
  const chosen = servers.flatMap(({ tools }) => tools.flatMap((tool) => tool.uses ?? []));
  const output = { ...DEFAULT_OUTPUT, header: "Typed functions for the workflows to call." };
  for (const server of chosen.length > 0 ? filterServers(servers, { chosen }) : [])
    for (const [path, text] of await emitServerCode(server, output, () => {})) files.set(`src/servers/${path}`, text);
  return files;
}
