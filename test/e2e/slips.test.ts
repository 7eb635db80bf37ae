// The mistakes that newcomers make. Each must be told its cause, and what only looks like one must pass.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { splitCommand } from "../../src/platform/command-line.js";
import { cli, cliOk, readTree, scratch, write } from "../support/cli.js";
import { onLoopback } from "../support/loopback.js";
import { configOf, mcpTool } from "../support/models.js";
import { serveHttp } from "../support/serving.js";

const image = { type: "image", mimeType: "image/png", data: btoa("bytes") };
const file = { "multipart/form-data": { schema: { properties: { file: { type: "string", format: "binary" } } } } };
const flow = (head) => `${head}\n/** A job. */\nexport const job = async () => 1;`;
const dir = scratch({
  ".mcp.json": configOf("shop"),
  "shop.json": {
    tools: [mcpTool("stock", { annotations: { readOnlyHint: true } }), mcpTool("restock"), mcpTool("photo")],
    answers: { photo: { content: [{ type: "text", text: "A kettle" }, image] } },
  },
  "whole.json": { mcpServers: { shop: { command: "node server.js" } } },
  "api.json": {
    openapi: "3.1.0",
    paths: { "/f": { post: { operationId: "upload", requestBody: { content: file } } } },
  },
  "part.graphql": "type Query { a: Other }",
  "named.ts": 'import { stock, restock } from "./servers/shop/index.js";\nawait stock();\nawait restock();',
  "whole.ts": 'import * as shop from "./servers/shop/index.js";\nawait shop.restock();',
  "global.ts": "await servers.shop.restock();",
  "flows/job.ts": flow('import { stock } from "../servers/shop/index.js";'),
});
beforeAll(() => cliOk(dir, []));

test.each([
  ["--stdio npx -y some-server", 2, /Unknown flag -y.*Quote a value.*--stdio/s],
  ["--header Authorization: Bearer abc", 2, /Quote a value.*--header/s],
  ['--graphql part.graphql --header "Authorization: Bearer "', 2, /no value.*unset variable/s],
  ["--config whole.json", 3, /Put the words after it in "args"/],
  ["--openapi part.graphql", 2, /Pass it with --graphql/],
  ["--graphql part.graphql", 2, /not a whole schema.*Other/],
  ["--from zed:project", 2, /Zed lists no MCP servers in .zed/],
  ["--config .mcp.json --workflows flows -o other --check", 2, /import servers.*another tree/],
  ["version", 2, /--version/],
  ["inspect shop", 2, /That is a server/],
  ["call shop stock", 2, /shop\/TOOL/],
  [`call upload '{"body":{"file":"api.json"}}' --openapi api.json`, 2, /body.file .*given a path/],
  ["diff nowhere", 2, /lock file nowhere: there is no such file/],
  ["run --sandbox --read-only named.ts", 1, /shop\/restock was not called: the selection/],
  ["run --sandbox --read-only whole.ts", 1, /shop\/restock was not called: the selection/],
  ["run --sandbox --read-only global.ts", 1, /selection flags leave out shop\/restock/],
  ["run --sandbox --max-memory 8 global.ts", 2, /16 MiB/],
  ['register cursor --confirm "Nothing*"', 2, /matches no tool/],
  ["register cursor --audit nowhere/a.jsonl", 2, /does not exist/],
  ['serve --http 0 --allow-host "*"', 2, /Give one name/],
])("%s", async (line, code, words) => {
  const before = readTree(dir);
  expect(await cli(dir, splitCommand(line))).toMatchObject({ code, stderr: expect.stringMatching(words) });
  expect(readTree(dir)).toEqual(before);
});

test.each([
  [
    { "deep/job.ts": flow('import "./_help.js";'), "deep/_help.ts": "export const a = await 1;" },
    "--workflows deep",
    /_help.ts uses top-level await/,
  ],
  [{ "late/job.ts": flow("await 1;") }, "--workflows late", /job.ts: skipped.*top-level await/],
  [
    { "a.graphql": "type Query { a: Int }" },
    "--graphql a.graphql --folder Café --graphql a.graphql --folder cafe",
    /both read the variables CAFE_/,
  ],
  [
    { "servers/mcp-project.shapes.json": { shapesVersion: 1, servers: { shop: { stok: { schema: {} } } } } },
    "--config .mcp.json",
    /shop\/stok.*Did you mean stock/,
  ],
  [
    { "app/a.ts": "servers.shop.stock();\nping(servers[name]);" },
    "inspect --config .mcp.json --used-by app",
    /computed/,
  ],
])("a warning for %j", async (files, line, words) => {
  const own = scratch({ ".mcp.json": configOf("shop"), "shop.json": { tools: [mcpTool("stock")] }, ...files });
  expect(await cli(own, line.split(" "))).toMatchObject({ code: 0, stderr: expect.stringMatching(words) });
});

test.each([
  [
    { "a.graphql": "type Query { a: Int }" },
    'inspect --graphql a.graphql --base-url https://a.example -H "X-Plan: basic"',
  ],
  [
    { "t.ts": 'import * as shop from "./servers/shop/index.js";\nif (Date.now() < 0) await shop.restock();' },
    "run --sandbox --read-only t.ts",
  ],
  [{ "package.json": { scripts: { stock: "true" } } }, "inspect stock --config .mcp.json --commands ."],
  [
    {
      "app/a.ts": "servers.shop.stock();",
      "app/b.ts": 'const servers = ["a.example"];\nfor (const i of [0]) ping(servers[i]);',
    },
    "inspect --used-by app",
  ],
  [
    { "servers/mcp-project.shapes.json": { shapesVersion: 1, servers: { shop: { restock: { schema: {} } } } } },
    "--read-only",
  ],
  [
    { "two.json": { mcpServers: { "a-b": configOf("shop").mcpServers.shop, a_b: configOf("shop").mcpServers.shop } } },
    "--config two.json --prune",
  ],
])("no complaint about %j", async (files, line) => {
  const own = scratch({ ...readTree(dir), ...files });
  expect(await cli(own, splitCommand(line))).toMatchObject({ code: 0, stderr: "" });
});

test("a refused header is blamed on its variable", async () => {
  const origin = await onLoopback((_, response) => response.writeHead(401).end());
  const { stderr } = await cli(scratch(), ["--url", origin, "-H", "Authorization: ${OURS}"], {
    env: { OURS: "abc123" },
  });
  expect(stderr).toContain("Check the value of OURS");
});

test("--allow-host takes a name with its scheme and port", async () => {
  const { url } = await serveHttp(dir, ["--allow-host", "https://Tools.example:8443"]);
  const statusFrom = async (origin) => (await fetch(url, { headers: { origin } })).status;
  expect([await statusFrom("https://tools.example"), await statusFrom("https://other.example")]).toEqual([405, 403]);
});

test("--save gives an image's bytes, or JSON where the file's name asks for it", async () => {
  expect(JSON.parse(await cliOk(dir, ["call", "photo", "--save", "a.png"]))).toEqual([
    "A kettle",
    { ...image, data: "[saved in a.png]" },
  ]);
  expect(JSON.parse(await cliOk(dir, ["call", "photo", "--save", "a.png", "--raw"])).content).toHaveLength(2);
  expect(readFileSync(join(dir, "a.png"), "utf8")).toBe("bytes");
  await cliOk(dir, ["call", "photo", "--save", "a.json"]);
  expect(JSON.parse(readFileSync(join(dir, "a.json"), "utf8"))).toEqual(["A kettle", image]);
});

test("raw() takes a tool that declares no output, and still checks its input", async () => {
  const head = 'import { raw } from "./servers/client.js";\nimport { photo } from "./servers/shop/index.js";\n';
  write(dir, {
    "good.ts": `${head}console.log((await raw(photo, { id: "a" })).content.length);`,
    "bad.ts": `${head}await raw(photo, { id: 1 });`,
  });
  expect(await cliOk(dir, ["run", "good.ts"])).toBe("2\n");
  expect((await cli(dir, ["run", "bad.ts"])).stderr).toContain("TS2322");
});
