import { homedir } from "node:os";
import { resolve } from "node:path";
import { mcpSessionOf, type McpClient } from "../runtime/transports/mcp/own-client.js";
import type { Connection } from "../model/connection.js";
import { ProjectError, type Warn } from "../model/errors.js";
import { compareText, isJsonObject } from "../model/json.js";
import { assertFolderName, nameTools, type NamingOptions } from "../model/names.js";
import type { Server, SourceTool } from "../model/server.js";
import type { Selection, Source } from "../model/source.js";
import { selectTools } from "../search/filter.js";
import { describeServer } from "../sources/mcp/describe.js";
import { realPath } from "../platform/paths.js";
import { chooseTools } from "../project/load/choose-tools.js";
import { assertDistinctFolders, loadSources } from "../project/load/load-sources.js";
import { readServers } from "../project/load/read-servers.js";

/** As the flags of the same names. */
export interface OpenApiInput {
  /** A file, a folder or a URL. */
  openapi: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  credentials?: string[];
}

export type ServerInput = McpClient | OpenApiInput;

/** Folder name to a connected client of the MCP SDK, v1 or v2, which stays open, or to an API description. */
export type ServerInputs = Record<string, ServerInput> | ReadonlyMap<string, ServerInput>;

/** Which tools a function of the library works on. */
export interface ToolsOptions {
  /** Read in place of the tree. */
  servers?: ServerInputs;
  /** @default "./servers" */
  tree?: string;
  select?: Selection;
}

const SELECT_KEYS = ["include", "exclude", "tags", "readOnly", "for", "usedBy"];

export function treeDirOf({ tree }: ToolsOptions): string {
  return realPath(tree ?? "servers");
}

/** The tools before and after selection. */
export async function readTools(
  options: ToolsOptions & NamingOptions,
  warn: Warn,
): Promise<{ all: Server[]; servers: Server[] }> {
  const { usedBy, ...select } = options.select ?? {};
  for (const key of ["include", "exclude", "tags"] as const) {
    if (!Array.isArray(select[key] ?? []))
      throw new ProjectError("usage", `select.${key} is not an array.`, "Put it in brackets.");
    if (key !== "exclude" && select[key]?.length === 0)
      throw new ProjectError("usage", `select.${key} is empty, so it matches no tool.`, "Leave it out to keep all.");
  }
  const stray = Object.keys(select).find((key) => !SELECT_KEYS.includes(key));
  if (stray !== undefined)
    throw new ProjectError("usage", `There is no option select.${stray}.`, `There are: ${SELECT_KEYS.join(", ")}.`);
  const selection = usedBy === undefined ? select : { ...select, usedBy: resolve(usedBy) };
  const context = { treeDir: treeDirOf(options), env: process.env, warn };
  if (options.servers === undefined) return readServers({ sources: [], selection }, context);
  const all = await readInputs(options.servers, options, warn);
  return { all, servers: selectTools(all, await chooseTools(all, selection, context), warn) };
}

async function readInputs(servers: ServerInputs, { sanitize }: NamingOptions, warn: Warn): Promise<Server[]> {
  const mend = "Pass servers: { folderName: connectedClient }.";
  const inputs: [string, ServerInput][] = servers instanceof Map ? [...servers] : Object.entries(servers ?? {});
  if (inputs.length === 0 || !isJsonObject(servers))
    throw new ProjectError("usage", "There is no server to read.", mend);
  for (const [name, input] of inputs) {
    assertFolderName(name);
    if (isJsonObject(input) && ("request" in input || typeof input.openapi === "string")) continue;
    throw new ProjectError("usage", `servers.${name} is neither an MCP client nor an API description.`, mend);
  }
  assertDistinctFolders(inputs.map(([name]) => name));
  const read = async ([name, given]: [string, ServerInput]): Promise<Server> => {
    const server = await ("openapi" in given ? readApi(name, given, warn) : readClient(name, given, warn));
    return { ...server, tools: nameTools(server.tools, { sanitize }) };
  };
  return (await Promise.all(inputs.map(read))).sort((a, b) => compareText(a.name, b.name));
}

function readClient(name: string, client: McpClient, warn: Warn): Promise<Server<SourceTool>> {
  const connection: Connection = { kind: "mcp", target: { via: "client" } };
  const machine = { secrets: [], projectDir: process.cwd(), homeDir: homedir() };
  return describeServer(mcpSessionOf(client, { name, warn }), { name, connection, warn, ...machine });
}

async function readApi(name: string, { openapi, ...rest }: OpenApiInput, warn: Warn): Promise<Server<SourceTool>> {
  const source: Source = { ...rest, kind: "openapi", location: openapi, folder: name };
  const [outcome] = await loadSources([{ source }], { treeDir: process.cwd(), env: process.env, warn });
  const [loaded] = outcome?.loaded ?? [];
  if (!loaded) throw outcome?.failures[0]?.error;
  for (const variable of Object.keys(loaded.secrets))
    warn(`${name}: a secret was left out of the files. Set ${variable} before a call.`);
  return loaded.server;
}
