import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { catalogPages } from "../../src/emit/catalog/root-page.js";
import { emitTree } from "../../src/emit/emit-tree.js";
import { CATALOG_DETAILS, DEFAULT_OUTPUT, IMPORT_EXTENSIONS } from "../../src/model/output.js";
import { sharedRef } from "../../src/model/server.js";
import { analyzeServers } from "../../src/cost/analyze.js";
import { catalogPaths } from "../../src/cost/catalog-paths.js";
import { serverOf } from "../support/models.js";

const holding = (name) => ({ type: "object", properties: { item: { $ref: sharedRef(name) } } });
const shop = serverOf(
  "shop",
  [
    { name: "buy", description: "Buy a thing. ".repeat(30), input: holding("Order") },
    { name: "ping", description: "Pïng.", output: { type: "string" } },
    { name: "sell", input: holding("Order") },
  ],
  { definitions: { Order: holding("Line"), Line: holding("Order"), Unused: { type: "string" } } },
);
const treeOf = (servers, options = {}) =>
  emitTree({ servers, sources: [], options: { ...DEFAULT_OUTPUT, ...options } }, () => {});

test("counts a definition whole, and the part that a model sees", async () => {
  const { tools, total } = await analyzeServers([shop], [shop], DEFAULT_OUTPUT);
  const seen = '{"name":"ping","description":"Pïng.","inputSchema":{"type":"object"}';
  expect(tools.map(({ name }) => name)).toEqual(["buy", "sell", "ping"]);
  expect(tools[2]).toMatchObject({
    modelTokens: countTokens(`${seen}}`),
    tokens: countTokens(`${seen},"outputSchema":{"type":"string"}}`),
    schemaBytes: 34,
  });
  expect(total.full).toMatchObject({ tools: 3, sharedDefinitions: 2 });
  expect(total.selection).toBeUndefined();
  expect(total.catalog.medianTokens).toBe(tools[1].catalogTokens);
});

test("the path to a selection reads each file once", async () => {
  const other = serverOf("other", ["idle"]);
  const selected = { ...shop, tools: shop.tools.filter(({ name }) => name !== "ping") };
  const { total, servers } = await analyzeServers([other, shop], [selected], DEFAULT_OUTPUT);
  const tree = await treeOf([other, shop]);
  const read = ["../catalog.md", "buy.ts", "sell.ts", "types/Order.ts", "types/Line.ts"];
  const tokens = read.map((path) => countTokens(tree.get(`shop/${path}`.replace("shop/../", ""))));
  expect(total.catalog.selectionTokens).toBe(tokens.reduce((a, b) => a + b));
  expect(servers.map(({ selection }) => selection.tools)).toEqual([0, 2]);
});

test("a server with no tools costs nothing", async () => {
  const { total } = await analyzeServers([serverOf("empty", [])], [], DEFAULT_OUTPUT);
  expect(total).toMatchObject({ full: { tools: 0, tokens: 0 }, catalog: { medianTokens: 0, maxTokens: 0 } });
});

test.each(IMPORT_EXTENSIONS)("follows imports with the extension %s", async (importExtension) => {
  const pathTo = catalogPaths(await treeOf([shop], { importExtension }));
  expect(pathTo("shop", shop.tools[0]).slice(1)).toEqual(["shop/buy.ts", "shop/types/Order.ts", "shop/types/Line.ts"]);
});

test.each(CATALOG_DETAILS)(
  "finds the page of every tool at detail %s, whatever the instructions hold",
  async (detail) => {
    const tools = Array.from({ length: 400 }, (_, i) => ({ name: `get_item_${i}`, tags: [`part [${i % 7}]`] }));
    const big = serverOf("big", tools, { instructions: "```\n- `getItem3`\n[More](../catalog.md)" });
    const tree = await treeOf([big], { detail });
    const pathTo = catalogPaths(tree);
    for (const tool of big.tools) {
      const path = pathTo("big", tool);
      expect(path).toEqual([
        "catalog.md",
        "big/catalog.md",
        expect.stringMatching(/^big\/catalog\//),
        `big/${tool.function}.ts`,
      ]);
      expect(tree.get(path[2])).toMatch(new RegExp(`\`${tool.function}\\b`));
    }
  },
);

test("instructions that the catalog says to read first are on the path", async () => {
  const wordy = serverOf("wordy", ["go"], { instructions: "Mind the gap, always.\n".repeat(600) });
  const tree = await treeOf([wordy]);
  const pages = [...tree.keys()].filter((path) => path.includes("instructions"));
  expect(pages.length).toBeGreaterThan(1);
  expect(catalogPaths(tree)("wordy", wordy.tools[0])).toEqual(expect.arrayContaining(pages));
});

test("on a first page of signatures, only a server's own instructions are on the path to its tools", async () => {
  const servers = [serverOf("plain", ["go"]), serverOf("wordy", ["go"], { instructions: "Mind the gap." })];
  const pathTo = catalogPaths(await treeOf(servers));
  expect(servers.map(({ name, tools }) => pathTo(name, tools[0]))).toEqual([
    ["catalog.md", "plain/go.ts"],
    ["catalog.md", "wordy/catalog.md", "wordy/go.ts"],
  ]);
});

test("the path takes the first page's shortcut to an index", async () => {
  const tools = Array.from({ length: 1200 }, (_, i) => ({ name: `get_item_${i}`, tags: [`Part number ${i}`] }));
  const big = serverOf("big", tools);
  const pathTo = catalogPaths(await catalogPages([big], DEFAULT_OUTPUT));
  expect(pathTo("big", big.tools[0])).toEqual([
    "catalog.md",
    "big/catalog/index.md",
    expect.stringMatching(/^big\/catalog\/part/),
    "big/getItem0.ts",
  ]);
});
