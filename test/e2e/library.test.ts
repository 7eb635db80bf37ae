import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { generate } from "mcp-project";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cliOk, scratch, write } from "../support/cli.js";
import { REAL_SERVERS } from "../support/real-servers.js";

const launch = { command: "node", args: [REAL_SERVERS.memory], stderr: "ignore" } as const;
const [v1, v2] = [new ClientV1({ name: "test", version: "1" }), new Client({ name: "test", version: "1" })];
beforeAll(() => Promise.all([v1.connect(new StdioV1(launch)), v2.connect(new StdioClientTransport(launch))]));
afterAll(() => Promise.all([v1.close(), v2.close()]));

test("clients of both SDKs give the same files and tools", async () => {
  const result = await generate({ servers: { memory: v1 } });
  expect(await generate({ servers: new Map([["memory", v2]]) })).toEqual(result);
  expect(result.tools).toContainEqual(
    expect.objectContaining({ server: "memory", name: "read_graph", file: "memory/readGraph.ts" }),
  );
  expect(result.files["memory/readGraph.ts"]).toContain('call("memory", "read_graph"');
});

test("the options shape the tree, which then runs on the user's own transport", async () => {
  const { files } = await generate({
    servers: { memory: v2 },
    catalog: { format: "json", detail: "full" },
    clientImportPath: "../../{server}-client.js",
    indexFiles: false,
    sanitize: (name) => name,
    header: "Made for the test",
    select: { include: ["open_*"] },
  });
  expect(Object.keys(files)).toEqual(["catalog.json", "mcp-project.lock.json", "memory/open_nodes.ts"]);
  expect(files["memory/open_nodes.ts"]).toMatch(/^\/\/ Made for the test\n/);
  expect(JSON.parse(files["catalog.json"]).servers[0].tools[0].inputSchema.required).toEqual(["names"]);

  const dir = scratch({
    "memory-client.ts": "export const callMCPTool = async <T>(name: string, input: unknown) => [name, input] as T;",
    "task.ts":
      'import { open_nodes } from "./servers/memory/open_nodes.js";\nconsole.log(JSON.stringify(await open_nodes({ names: [] })));',
  });
  write(join(dir, "servers"), files);
  expect(await cliOk(dir, ["run", "task.ts"])).toBe('["open_nodes",{"names":[]}]\n');
});

test.each([
  [undefined, /no server/],
  [{ servers: [v2] }, /no server/],
  [{ servers: { a: {} } }, /neither an MCP client/],
  [{ servers: { a: v2 }, select: { include: "a" } }, /not an array/],
  [{ servers: {} }, /no server/],
  [{ servers: { "../up": v2 } }, /cannot be a server's folder/],
  [{ servers: { a: v2, A: v2 } }, /Two servers/],
  [{ servers: { a: v2 }, catalog: { format: "html" } }, /catalog.format/],
])("bad options are refused (%#)", (options, want) => expect(generate(options)).rejects.toThrow(want));

test("takes a null selection as none, and a truthy readOnly as true", async () => {
  const toolsOf = async (select) => (await generate({ servers: { a: v2 }, select })).tools;
  expect(await toolsOf(null)).toEqual(await toolsOf(undefined));
  expect(await toolsOf({ readOnly: "1" })).toEqual(await toolsOf({ readOnly: true }));
});
