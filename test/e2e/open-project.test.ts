import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import express from "express";
import { openProject } from "mcp-project";
import { expect, onTestFinished, test } from "vitest";
import { cli, cliOk, readTree, scratch } from "../support/cli.js";
import { REAL_SERVERS } from "../support/real-servers.js";

const memory = (dir) => `MEMORY_FILE_PATH="${join(dir, "graph.jsonl")}" node "${REAL_SERVERS.memory}"`;
const ada = { entities: [{ name: "Ada", entityType: "person", observations: [] }] };

async function open(options) {
  const project = await openProject(options);
  onTestFinished(() => project.close());
  return project;
}

async function listen(handler) {
  const server = createServer(handler);
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a tree can be listed, searched, called and scripted", async () => {
  const dir = scratch();
  await cliOk(dir, ["--stdio", memory(dir), "--folder", "memory"]);
  const project = await open({ dir, exclude: ["delete*"], audit: "audit.jsonl" });
  expect(project.tools).toContainEqual(expect.objectContaining({ server: "memory", name: "read_graph" }));
  expect((await project.search("read the graph", { limit: 1 }))[0].function).toBe("readGraph");
  await project.call("memory/create_entities", ada);
  expect(await project.execute("(await servers.memory.readGraph()).entities[0].name")).toEqual({
    result: "Ada",
    logs: [],
  });
  expect((await project.execute("await servers.memory.openNodes({ name: 1 })")).error).toContain("type errors");
  await expect(project.call("deleteEntities", { entityNames: ["Ada"] })).rejects.toThrow("There is no tool");
  const logged = readFileSync(join(dir, "audit.jsonl"), "utf8").trim().split("\n");
  expect(logged.map((line) => JSON.parse(line).tool)).toEqual(["create_entities", "read_graph"]);
});

test("options and flags of the same names give the same tree", async () => {
  const [byFlags, byOptions] = [scratch(), scratch()];
  const stdio = `node "${REAL_SERVERS.memory}"`;
  await cliOk(byFlags, ["--stdio", stdio, "--folder", "m", "-o", "out", "--include", "*_nodes", "--no-index"]);
  const options = { sources: [{ stdio, folder: "m" }], out: "out", include: ["*_nodes"], noIndex: true };
  const project = await open({ dir: byOptions, ...options });
  expect((await project.generate({ check: true })).added).toContain("m/openNodes.ts");
  expect(readTree(byOptions)).toEqual({});
  await project.generate();
  expect(readTree(byOptions)).toEqual(readTree(byFlags));
  expect(await project.generate()).toEqual({ added: [], changed: [], removed: [] });
});

test("documents in memory and a connected client are sources too", async () => {
  const baseUrl = await listen((request, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(request.method === "GET" ? { path: request.url } : { data: { me: 7 } }));
  });
  const get = { operationId: "getPet", parameters: [{ name: "id", in: "path", required: true, schema: {} }] };
  const openapi = { openapi: "3.1.0", info: { title: "Pets" }, paths: { "/pets/{id}": { get } } };
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "node", args: [REAL_SERVERS.memory], stderr: "ignore" }));
  onTestFinished(() => client.close());
  const dir = scratch();
  const sources = [
    { openapi, baseUrl },
    { graphql: { sdl: "type Query { me: Int }" }, baseUrl, folder: "people" },
    { client, folder: "memory" },
  ];
  const project = await open({ dir, sources });
  expect(await project.call("pets/getPet", { id: "a b" })).toEqual({ path: "/pets/a%20b" });
  expect(await project.call("people/me")).toBe(7);
  expect(await project.call("memory/search_nodes", { query: "nobody" })).toMatchObject({ entities: [] });

  await project.generate();
  const tree = readTree(dir);
  expect(await cliOk(dir, ["call", "people/me"])).toBe("7\n");
  expect((await cli(dir, [])).stderr).toContain("memory was read from a connected client");
  expect(readTree(dir)).toEqual(tree);
});

test.each([
  ["node:http", (handler) => handler],
  ["Express, after its body parser", (handler) => express().use(express.json()).all("/tools", handler)],
])("the handler serves MCP under %s, and checks its token", async (_, mount) => {
  const dir = scratch();
  const project = await open({ dir, sources: [{ stdio: memory(dir), folder: "memory" }], include: ["read*"] });
  const url = new URL("/tools", await listen(mount(await project.handler({ token: "open-sesame" }))));
  expect((await fetch(url, { method: "POST" })).status).toBe(401);
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: "Bearer open-sesame" } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read_graph"]);
  expect((await client.callTool({ name: "read_graph" })).structuredContent).toEqual({ entities: [], relations: [] });
});

test.each([
  [{}, "There is no tree"],
  [{ readonly: true }, "Did you mean readOnly?"],
  [{ exclude: "a*" }, "exclude is not an array"],
  [{ sources: [{ url: "http://127.0.0.1", stdio: "a" }] }, "sources[0] does not name one source"],
  [{ sources: [{ stdio: "a", baseUrl: "http://127.0.0.1" }] }, "There is no option sources[0].baseUrl"],
  [{ sources: [{ openapi: "gone.yaml" }] }, "gone.yaml does not exist"],
])("%j is refused", (options, want) => expect(openProject({ dir: scratch(), ...options })).rejects.toThrow(want));
