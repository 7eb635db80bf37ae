import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { findToolUses } from "../../src/typescript/call-sites.js";
import { scratch } from "../support/cli.js";
import { serverOf } from "../support/models.js";

const servers = [serverOf("a", ["get_one", "get_two"]), serverOf("b", ["put_one", "put_two"])];
const A = '"../servers/a/index.js"';
const BARREL = `export * from ${A}; export * from "../servers/b/index.js"; export * as bee from "../servers/b/index.js";`;

function read(main, files = {}) {
  const dir = scratch({ "app/main.ts": main, "lib/tools.ts": BARREL, ...files });
  return findToolUses(join(dir, "app"), join(dir, "servers"), servers);
}

test.each([
  [`import { getOne as x } from ${A};`, ["get_one"]],
  [`import type { GetTwoInput, Shared } from ${A};`, ["get_two"]],
  ['import { getTwo } from "../servers/a/getTwo";', ["get_two"]],
  [`import * as a from ${A}; a.getOne(); type T = a.GetTwoOutput;`, ["get_one", "get_two"]],
  [`import * as a from ${A}; const same = a; same["getOne"]();`, ["get_one"]],
  [`import * as a from ${A}; function f(a) { return [a, a.getOne]; }`, []],
  [`const { getOne: x } = await import(${A});`, ["get_one"]],
  [`const a = require(${A}); a.getTwo();`, ["get_two"]],
  [`export { getOne } from ${A};`, ["get_one"]],
  ['import { getOne } from "#a"; import { putTwo, other } from "~/tools";', ["get_one", "put_two"]],
  ['import { getOne } from "node:fs";', []],
  ['await servers.a.getOne(); const { putTwo } = servers["b"];', ["get_one", "put_two"]],
  ["const { a, b: { putOne } } = servers; a.getTwo();", ["get_two", "put_one"]],
  ["declare const servers: any; servers.a.getOne(); (globalThis as any).servers.b.putOne();", ["get_one", "put_one"]],
  [
    "const all = servers; all.a.getOne(); const { servers: other } = config; f({ servers: 1 }, x.servers);",
    ["get_one"],
  ],
  ["await import(`./locales/${name}.js`); require(`../${name}.json`);", []],
  ['import { openProject } from "mcp-project"; import { createClient } from "redis";', []],
  ["const servers = load(); servers.a.getOne();", []],
  ['import { putOne, bee } from "../lib/tools.js"; bee.putTwo();', ["put_one", "put_two"]],
  ['import * as all from "../lib/tools"; all.getTwo();', ["get_two"]],
  ['import { call } from "../servers/client.js"; call("b", "put_two");', ["put_two"]],
  [`\uFEFF// getOne()\r\nimport { getTwo } from ${A};\r\n`, ["get_two"]],
])("%s", (main, tools) => {
  const { uses, unresolved } = read(main);
  expect([...new Set(uses.map(({ tool }) => tool))].sort()).toEqual(tools);
  expect(unresolved).toEqual([]);
});

test.each([
  [`import * as a from ${A}; a[name]();`, ["a"]],
  [`import * as a from ${A}; use({ a });`, ["a"]],
  [`import * as a from ${A}; const { getOne, ...rest } = a;`, ["a"]],
  [`import(${A}).then((a) => a.getOne());`, ["a"]],
  ['import * as all from "../lib/tools.js"; use(all);', ["a", "b"]],
  ['import type { Shared } from "../servers/a/types/Shared.js";', ["a"]],
  ["servers[name].getOne();", [undefined]],
  ["use(servers.a); servers.b[name]();", ["a", "b"]],
  ["use({ servers });", [undefined]],
  ["const { a: { [name]: tool } } = servers;", [undefined]],
  ['import * as tools from "~/tools"; tools[name]();', [undefined]],
  ["await import(name);", [undefined]],
  ['require("../" + name);', [undefined]],
  ["await import(`../servers/b/${name}.js`);", ["b"]],
  ['import { call } from "../servers/client.js"; call(server, name);', [undefined]],
])("%s cannot be resolved", (main, whole) => {
  expect(read(main).unresolved.map(({ server }) => server)).toEqual(whole);
});

test("each line of use is given, through an alias of tsconfig.json, and a tool that is not there is marked", () => {
  const { uses } = read('import { getOne, getThree } from "@tools/a";\n\ngetOne();', {
    "tsconfig.json": { compilerOptions: { paths: { "@tools/*": ["./servers/*"] } } },
  });
  expect(uses.map(({ tool, known, file, line }) => [tool, known, basename(file), line])).toEqual([
    ["get_one", true, "main.ts", 1],
    ["getThree", false, "main.ts", 1],
    ["get_one", true, "main.ts", 3],
  ]);
});

test("another file's variable named servers does not hide the global", () => {
  const { uses } = read("servers.a.getOne();", { "app/another.ts": "const servers = [];" });
  expect(uses).toMatchObject([{ tool: "get_one" }]);
});

test("a component's script is read", () => {
  const { uses } = read("", {
    "app/page.vue": `<p>it's</p>\n<script lang="ts">\nimport { getOne } from ${A};\n</script>`,
  });
  expect(uses).toMatchObject([{ tool: "get_one", line: 3 }]);
});
