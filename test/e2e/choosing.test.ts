import { analyze, generate, search, suggest } from "mcp-project";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { cli, cliOk, readTree, scratch, write } from "../support/cli.js";
import { configOf, mcpTool } from "../support/models.js";

const needs = (key) => ({
  inputSchema: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
});
const readOnly = { annotations: { readOnlyHint: true } };
const garden = [
  mcpTool("search_plants", { description: "Find plants by name.", ...needs("name"), ...readOnly }),
  mcpTool("water_plant", { description: "Water a plant.", ...needs("plantId") }),
  mcpTool("uproot_plant", { description: "Pull a plant out.", ...needs("plantId") }),
  mcpTool("order_soil", { description: "Order a bag of soil." }),
];
const project = (files = {}) =>
  scratch({
    "garden.json": { tools: garden },
    "sky.json": { tools: [mcpTool("get_forecast"), mcpTool("get_tide")] },
    ".mcp.json": configOf("garden", "sky"),
    ...files,
  });
const toolFiles = (dir) =>
  Object.keys(readTree(join(dir, "servers"))).filter((path) => /\/(?!index)\w+\.ts$/.test(path));

test("--for keeps a job's tools across servers, and they do not shift when a better match appears", async () => {
  const dir = project();
  const flags = ["--config", ".mcp.json", "--for", "get the forecast and water a plant"];
  await cliOk(dir, flags);
  expect(toolFiles(dir)).toEqual(["garden/searchPlants.ts", "garden/waterPlant.ts", "sky/getForecast.ts"]);

  write(dir, {
    "garden.json": { tools: [...garden, mcpTool("water_a_plant", { description: "Water a plant. Water it well." })] },
  });
  for (const again of [[], flags]) expect(await cliOk(dir, [...again, "--check"])).toContain("up to date");
  await cliOk(dir, ["--for", "order soil"]);
  expect(toolFiles(dir)).toEqual(["garden/orderSoil.ts"]);
  expect(await cliOk(dir, ["--check"])).toContain("up to date");
});

test("--for narrows any command, and an intent that matches nothing leaves the tree alone", async () => {
  const dir = project();
  await cliOk(dir, []);
  const before = readTree(dir);
  expect(JSON.parse(await cliOk(dir, ["inspect", "--for", "order soil", "--json"])).map(({ name }) => name)).toEqual([
    "order_soil",
  ]);
  expect((await cli(dir, ["--for", "xylophone"])).code).toBe(2);
  expect((await cli(dir, ["--for", " "])).code).toBe(2);
  expect(readTree(dir)).toEqual(before);
});

test("--used-by follows the code, from a first run on, and keeps a server whole where it cannot tell", async () => {
  const dir = project({
    "app/main.ts": 'import { orderSoil as order } from "../servers/garden/index.js";\nawait order();',
  });
  await cliOk(dir, ["--used-by", "app"]);
  expect(toolFiles(dir)).toEqual(["garden/orderSoil.ts"]);

  write(dir, { "app/any.ts": 'import * as sky from "../servers/sky/index.js";\nawait sky[process.argv[2]]();' });
  expect(await cli(dir, [])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/any\.ts:2: .*every tool of sky is kept/),
  });
  expect(toolFiles(dir)).toEqual(["garden/orderSoil.ts", "sky/getForecast.ts", "sky/getTide.ts"]);

  write(dir, { "empty/a.ts": "export {};" });
  expect(await cli(dir, ["--used-by", "empty"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("calls no tool"),
  });
});

test("--skill writes a valid skill, keeps it current, and spares one of the user's", async () => {
  const dir = project({ "mine/SKILL.md": "mine" });
  await cliOk(dir, ["--skill", ".claude/skills/yard-tools"]);
  const [, front, body] = readTree(dir)[".claude/skills/yard-tools/SKILL.md"].split("---\n");
  expect(parse(front)).toEqual({ name: "yard-tools", description: expect.stringMatching(/garden \(plant.*sky/) });
  expect(body).toContain("(../../../servers/catalog.md)");
  expect(body).toContain('"./servers/<server>/index.js"');

  write(dir, { ".mcp.json": configOf("sky") });
  expect((await cli(dir, ["--check"])).stdout).toContain("SKILL.md");
  expect((await cli(dir, ["--skill", "mine"])).code).toBe(2);
  expect(readTree(dir)["mine/SKILL.md"]).toBe("mine");
});

test("the library searches, suggests and analyzes a tree or a description", async () => {
  const get = (operationId) => ({ get: { operationId, responses: {} } });
  const dir = project({
    "api.json": {
      openapi: "3.1.0",
      info: { title: "Shed" },
      paths: { "/rakes": get("listRakes"), "/hoses": get("listHoses") },
    },
  });
  await cliOk(dir, []);
  const tree = join(dir, "servers");
  expect(await search("tide", { tree })).toMatchObject([
    { server: "sky", file: "sky/getTide.ts", signature: expect.stringContaining("getTide(") },
  ]);
  expect((await suggest("water a plant", { tree })).tools.map(({ name }) => name).sort()).toEqual([
    "search_plants",
    "water_plant",
  ]);
  expect(JSON.stringify(await analyze({ tree, select: { readOnly: true } }))).toContain("o200k_base");

  const servers = { shed: { openapi: join(dir, "api.json") } };
  expect((await search("hose", { servers }))[0].name).toBe("listHoses");
  expect((await generate({ servers, select: { for: "list the rakes" } })).tools.map(({ name }) => name)).toEqual([
    "listRakes",
  ]);
});

test("search and suggest print signatures and reasons, and read the project's words from a cached index", async () => {
  const many = Array.from({ length: 120 }, (_, i) => mcpTool(`filler_${i}`));
  const dir = project({ "garden.json": { tools: [...garden, ...many] } });
  await cliOk(dir, []);
  expect(await cliOk(dir, ["search", "water", "--limit", "1"])).toBe(
    "servers.garden.waterPlant({ plantId: string }): unknown\n  Water a plant\n" +
      "For run, import a function from its file, such as servers/garden/waterPlant.ts. An unknown result is text, or parsed JSON.\n",
  );
  const queriesOf = async (...words) =>
    JSON.parse(await cliOk(dir, ["search", ...words, "--limit", "1", "--json"])).map((hit) => [
      hit.query,
      hit.function,
    ]);
  expect(await queriesOf("water a plant", "order soil")).toEqual([
    ["water a plant", "waterPlant"],
    ["order soil", "orderSoil"],
  ]);
  expect(await queriesOf("water", "a plant")).toEqual([["water a plant", "waterPlant"]]);
  expect(await cliOk(dir, ["search", "compost", "--json"])).toBe("[]\n");
  write(dir, { "servers/mcp-project.words.json": '\uFEFF// ours\r\n[["Compost", "soil"],]' });
  expect(await cliOk(dir, ["search", "compost"])).toContain("orderSoil");
  expect(await cliOk(dir, ["suggest", "water a plant"])).toContain("Why: finds the plantId for waterPlant");
  expect((await cli(dir, ["search", ""])).code).toBe(2);
  write(dir, { "servers/mcp-project.words.json": '{"a":"b"}' });
  expect(await cli(dir, ["search", "soil"])).toMatchObject({ code: 2, stderr: expect.stringContaining("words.json") });
});
