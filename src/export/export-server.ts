import { buildProject } from "./files/build-export.js";
import { asServed, exportedName } from "./manifest.js";
import { writeProject } from "./write-export.js";
import { ProjectError } from "../model/errors.js";
import type { JsonObject } from "../model/json.js";
import { toolIds, type Server } from "../model/server.js";
import { counted, grouped } from "../model/text.js";
import { pruneDefinitions } from "../schema/prune.js";
import { withUsedTools } from "../search/filter.js";
import { servedTools } from "../serve/tools/served-tools.js";
import type { SourceContext } from "../sources/source-reader.js";
import { tokenCounter, TOKENIZER } from "../cost/token-counter.js";
import { variablesOf } from "../runtime/endpoints/server-variables.js";
import { exportedConnection } from "./exported-connection.js";

export interface ListSize {
  tools: number;
  bytes: number;
  definitions: number;
  tokens: number;
}

export interface Exported {
  dir: string;
  tools: string[];
  /** The tool list of the whole source, and of the export. */
  before: ListSize;
  after: ListSize;
  tokenizer: string;
  /** Files that the user had changed. */
  kept: string[];
  variables: string[];
}

/** Writes a standalone server for the selected tools. */
export async function exportServer(
  dir: string,
  { servers, all }: { servers: Server[]; all: Server[] },
  compact: boolean,
  context: SourceContext,
): Promise<Exported> {
  const shown = new Set(toolIds(servers));
  if (shown.size === 0)
    throw new ProjectError("usage", "There is no tool to export.", "Check the source and the selection.");
  const needed = withUsedTools(servers, [
    ...servers.filter(({ name }) => !all.some((one) => one.name === name)),
    ...all,
  ]).map((server) => {
    const own = servers.find(({ name }) => name === server.name)?.tools;
    // The selected tools may have descriptions of their own, from a plan.
    const tools = server.tools.map((tool) => own?.find(({ name }) => name === tool.name) ?? tool);
    const connection = exportedConnection(server, dir, context);
    return pruneDefinitions({
      ...server,
      tools,
      connection,
      variables: variablesOf({ ...server, connection }, context),
    });
  });
  const hidden = toolIds(needed).filter((name) => !shown.has(name));
  const project = await buildProject({ name: exportedName(dir), servers: needed, hidden, compact }, context);
  const kept = writeProject(dir, project);

  const count = tokenCounter();
  const sizeOf = (definitions: JsonObject[], of: readonly Server[]): ListSize => ({
    tools: definitions.length,
    bytes: Buffer.byteLength(JSON.stringify(definitions)),
    definitions: of.reduce((sum, server) => sum + Object.keys(server.definitions ?? {}).length, 0),
    tokens: definitions.reduce((sum, one) => sum + count(JSON.stringify(one)), 0),
  });
  const whole = servedTools(all, { call: async () => undefined }).map(({ definition }) => definition);
  return {
    dir,
    tools: project.manifest.tools.map(({ name }) => name),
    before: sizeOf(whole, all),
    after: sizeOf(project.definitions, needed.map(asServed)),
    tokenizer: TOKENIZER,
    kept,
    variables: needed.flatMap(({ variables = [] }) => variables.map(({ name }) => name)),
  };
}

export function savingText({ before, after, tokenizer }: Exported): string {
  const line = (key: keyof ListSize, noun: string): string => `${counted(after[key], noun)} of ${grouped(before[key])}`;
  return `${line("tools", "tool")}, ${line("bytes", "byte")}, ${line("definitions", "definition")}, ${line("tokens", "token")} (${tokenizer})`;
}
