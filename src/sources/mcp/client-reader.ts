import { homedir } from "node:os";
import { ProjectError } from "../../model/errors.js";
import type { ClientSource } from "../../model/source.js";
import { mcpSessionOf } from "../../runtime/transports/mcp/own-client.js";
import type { LoadedServer, SourceContext, SourceReader } from "../source-reader.js";
import { describeServer } from "./describe.js";

/** Reads a server through an MCP client that a program has already connected. */
export const clientReader: SourceReader<ClientSource> = {
  servers: async ({ folder }, context) => [{ name: folder, label: folder, load: () => load(folder, context) }],
  record: ({ kind, folder }) => ({ kind, folder }),
  identity: ({ folder }) => folder,
};

async function load(name: string, { clients, warn }: SourceContext): Promise<LoadedServer> {
  const client = clients?.get(name);
  if (!client) {
    const fix = "Generate it from the program that has the client, or rebuild the tree with --offline.";
    throw new ProjectError("usage", `${name} was read from a connected client, so it has no address.`, fix);
  }
  const server = await describeServer(mcpSessionOf(client, { name, warn }), {
    name,
    connection: { kind: "mcp", target: { via: "client" } },
    warn,
    secrets: [],
    projectDir: process.cwd(),
    homeDir: homedir(),
  });
  return { server, secrets: {} };
}
