import { isJsonObject, type JsonObject } from "../../model/json.js";
import { everyTool, type Server, type Tool } from "../../model/server.js";
import { summaryOf } from "../../model/tool-entry.js";
import type { ContentBlock, WholeResult } from "../../runtime/call-options.js";
import type { Client } from "../../runtime/client.js";
import { toolDefinition } from "../../schema/definition.js";
import { compactSchema, plainInput } from "../../schema/for-hosts.js";
import { textResult, type ServedTool } from "../service.js";
import { hostNames } from "./host-names.js";

/** Each tool under a name and a schema that hosts accept, passing its calls to the client. */
export function servedTools(servers: readonly Server[], client: Pick<Client, "call">, compact = false): ServedTool[] {
  const all = everyTool(servers);
  const names = hostNames(
    all.map(({ server, tool }) => ({ name: isNamedByRoute(tool) ? tool.function : tool.name, prefix: server.name })),
    /[^\w-]/gu,
  );
  return all.map(({ server, tool }, i) => {
    const { definition, wireKeys } = forHosts(tool, server, compact);
    return {
      definition: { ...definition, name: names[i] ?? tool.name },
      async call(given, context) {
        const input =
          wireKeys.size === 0
            ? given
            : Object.fromEntries(Object.entries(given).map(([key, value]) => [wireKeys.get(key) ?? key, value]));
        let whole: WholeResult | undefined;
        const value = await client.call(server.name, tool.name, input, {
          ...context,
          onResult: (result) => (whole = result),
        });
        return whole && tool.binding.kind === "mcp" ? whole : resultOf(value);
      },
    };
  });
}

export function instructionsOf(servers: readonly Server[]): string | undefined {
  const parts = servers.flatMap(({ name, instructions }) =>
    !instructions ? [] : servers.length === 1 ? instructions : `# ${name}\n\n${instructions}`,
  );
  return parts.join("\n\n") || undefined;
}

function forHosts(
  tool: Tool,
  server: Server,
  compact: boolean,
): { definition: JsonObject; wireKeys: Map<string, string> } {
  // A client throws away a result that departs from the schema, and only an MCP server has promised that none will.
  const output = tool.binding.kind === "mcp" && !compact ? tool.output : undefined;
  const definition = toolDefinition({ ...tool, output }, server);
  const input = plainInput(definition.inputSchema as JsonObject);
  const keys = Object.keys(input.properties ?? {});
  const safeKeys = hostNames(
    keys.map((name) => ({ name })),
    /[^\w.-]/gu,
  );
  const renamed = new Map(
    keys.map((key, i) => [key, safeKeys[i] ?? key] as const).filter(([key, safe]) => key !== safe),
  );
  if (renamed.size > 0) {
    input.properties = Object.fromEntries(
      Object.entries(input.properties ?? {}).map(([key, part]) => [renamed.get(key) ?? key, part]),
    );
    if (Array.isArray(input.required)) input.required = input.required.map((key) => renamed.get(String(key)) ?? key);
  }
  return {
    definition: compact
      ? { ...definition, description: summaryOf(tool), inputSchema: compactSchema(input) }
      : { ...definition, inputSchema: input },
    wireKeys: new Map([...renamed].map(([key, safe]) => [safe, key])),
  };
}

async function resultOf(value: unknown): Promise<WholeResult> {
  if (value instanceof Blob) return { content: [await blockOf(value)] };
  if (value === undefined) return textResult("Done.");
  return {
    ...textResult(typeof value === "string" ? value : JSON.stringify(value)),
    ...(isJsonObject(value) && { structuredContent: value }),
  };
}

async function blockOf(file: Blob): Promise<ContentBlock> {
  const data = Buffer.from(await file.arrayBuffer()).toString("base64");
  const mimeType = file.type || "application/octet-stream";
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return { type, data, mimeType };
  return {
    type: "resource",
    resource: {
      uri: `download:///${encodeURIComponent(file instanceof File ? file.name : "result")}`,
      mimeType,
      blob: data,
    },
  };
}

/** From each argument's own name to the one that it is served under, where those differ. */
export function hostKeys(tool: Tool, server: Server): Map<string, string> {
  return new Map([...forHosts(tool, server, false).wireKeys].map(([safe, key]) => [key, safe]));
}

/** `GET /orders/{id}` would be served as `GET__orders__id_`. */
function isNamedByRoute({ binding, name }: Tool): boolean {
  return binding.kind === "http" && name.startsWith(`${binding.method} /`);
}
