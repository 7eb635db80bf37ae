import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveTarget } from "../../src/runtime/endpoints/resolve-target.js";
import { cli, cliOk, readTree, scratch, write } from "../support/cli.js";
import { configOf, mcpTool } from "../support/models.js";

const FILES = {
  "host.json": JSON.stringify(configOf("shop"), undefined, 2),
  "api.yaml":
    "openapi: 3.1.0\ninfo: { title: Café, version: '1' }\npaths:\n  /pets:\n    get:\n      operationId: listPets\n      description: |\n        One line.\n        And another.\n      responses: { '200': { description: Pets } }\n",
  "schema.graphql": '# Ours\ntype Query {\n  """\n  Who is asking.\n  Never empty.\n  """\n  me: String\n}\n',
  "app/main.js":
    'const app = require("express")();\n/**\n * Lists orders.\n * Newest first.\n */\napp.get("/orders/:id", (req, res) => res.json({ ok: true }));\n',
  "work/package.json": '{\n  "name": "work",\n  "scripts": { "build": "tsc" }\n}\n',
  "flows/count.ts":
    'import { stock } from "../servers/shop/index.js";\n/**\n * Counts.\n * Twice.\n */\nexport const count = () => stock({});\n',
};
const BASE = "--base-url http://127.0.0.1:1";
const SOURCES =
  `--config host.json --openapi api.yaml ${BASE} --graphql schema.graphql ${BASE} --folder graph --routes app ${BASE} --folder app --commands work --workflows flows`.split(
    " ",
  );
const asOnWindows = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]));

async function generated(folder, files) {
  const dir = join(scratch(), folder);
  write(dir, { ...files, "shop.json": { tools: [mcpTool("stock")] } });
  await cliOk(dir, SOURCES);
  return dir;
}

test("every source, with a BOM and CRLF in a folder with an awkward name, gives the same tree", async () => {
  const [clean, messy] = await Promise.all([
    generated("plain", FILES),
    generated("Zoë's 文档 #1 (100%)", asOnWindows(FILES)),
  ]);
  const tree = readTree(join(clean, "servers"));
  expect(Object.keys(tree).filter((path) => path.endsWith("/catalog.md"))).toHaveLength(6);
  expect(readTree(join(messy, "servers"))).toEqual(tree);

  write(join(messy, "servers"), asOnWindows(tree));
  expect(await cliOk(messy, ["--check"])).toContain("up to date");
  expect(await cliOk(messy, ["call", "count"])).toContain('"stock"');
});

test("names and keys in another letter case give the same tools", async () => {
  const toolsOf = async (dir) =>
    JSON.parse(await cliOk(dir, ["inspect", "--json"])).map(({ server, name }) => `${server}/${name}`);
  const shout = (path) =>
    path.replace(/^(host\.json|api\.yaml|schema\.graphql)$|main\.js$/, (name) => name.toUpperCase());
  const dir = scratch({
    ...Object.fromEntries(Object.entries(FILES).map(([path, text]) => [shout(path), text])),
    "HOST.JSON": FILES["host.json"].replace(/"(mcpServers|command|args)"/g, (key) => key.toUpperCase()),
    "shop.json": { tools: [mcpTool("stock")] },
  });
  await cliOk(dir, SOURCES.map(shout));
  expect(await toolsOf(dir)).toEqual(await toolsOf(await generated("plain", FILES)));

  write(dir, { "flows/Other.TS": FILES["flows/count.ts"], "TASK.TS": "" });
  expect((await cli(dir, ["--check"])).stderr).toMatch(/Other\.TS: skipped.*lower case/);
  expect(await cli(dir, ["run", "TASK.TS"])).toMatchObject({ code: 2, stderr: expect.stringContaining("lower case") });
});

test("a file in Latin-1 or in cut-off UTF-16 is refused by its name and its encoding", async () => {
  const dir = await generated("plain", FILES);
  const more = {
    "task.ts": "export {};",
    "plan.json": '{ "tools": [], "workflows": [] }',
    "work/pnpm-workspace.yaml": "packages: []",
    "servers/mcp-project.shapes.json": '{ "shapesVersion": 1, "servers": {} }',
    "servers/mcp-project.words.json": "[]",
  };
  write(dir, more);
  const saved = readTree(dir);
  const readers = {
    "host.json": "--check",
    "api.yaml": "--check",
    "schema.graphql": "--check",
    "work/package.json": "--check",
    "work/pnpm-workspace.yaml": "--check",
    "flows/count.ts": "--check",
    "task.ts": "run task.ts",
    "plan.json": "export out --plan plan.json",
    "servers/mcp-project.lock.json": "call stock",
    "servers/mcp-project.shapes.json": "inspect",
    "servers/mcp-project.words.json": "search stock",
  };
  for (const [i, [path, line]] of Object.entries(readers).entries()) {
    writeFileSync(
      join(dir, path),
      i % 2
        ? Buffer.from(`${saved[path]} é`, "latin1")
        : Buffer.from(`\uFEFF${saved[path]}`, "utf16le").subarray(0, -1),
    );
    expect(await cli(dir, line.split(" ")), path).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${join(path)} is not ${i % 2 ? "UTF-8" : "UTF-16LE"}`),
    });
    write(dir, { [path]: saved[path] });
  }
  const piped = await cli(dir, ["call", "stock", "-"], { input: Buffer.from('{"id":"é"}', "latin1") });
  expect(piped).toMatchObject({ code: 2, stderr: expect.stringContaining("not UTF-8") });
});

const utf16 = (text, isBigEndian = false) => {
  const bytes = Buffer.from(`\uFEFF${text}`, "utf16le");
  return isBigEndian ? bytes.swap16() : bytes;
};
function writeUtf16(dir, files) {
  write(dir, files);
  Object.entries(files).forEach(([path, text], i) => writeFileSync(join(dir, path), utf16(text, i % 2 === 1)));
}

test("every file may be UTF-16 in either byte order", async () => {
  const dir = await generated("plain", FILES);
  writeUtf16(dir, {
    ...FILES,
    "servers/mcp-project.lock.json": readFileSync(join(dir, "servers/mcp-project.lock.json"), "utf8"),
    "servers/mcp-project.shapes.json": '{ "shapesVersion": 1, "servers": {} }',
    "servers/mcp-project.words.json": '[["stock", "réserve"]]',
  });
  expect(await cliOk(dir, ["--check"])).toContain("up to date");
  expect(await cliOk(dir, ["search", "réserve"])).toContain("stock");
  expect(await cliOk(dir, ["call", "stock", "-"], { input: utf16('{"id":"é"}') })).toContain("é");
});

test("a script in UTF-16, its imports and its tsconfig.json are checked and run as they were written", async () => {
  const dir = scratch();
  writeUtf16(dir, {
    "tsconfig.json": '{ "extends": "./base.json" }',
    "base.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    "lib/a.ts": 'export const a = "à";',
    "b.mjs": 'export const b = "é";',
    "c.cjs": 'exports.c = "î";',
    "task.ts":
      'import { a } from "@/a"; import { b } from "./b.mjs"; import { c } from "./c.cjs";\nconsole.log(a + b + c);',
    "wrong.ts": 'import { a } from "@/a";\nconst n: number = a;',
  });
  expect(await cliOk(dir, ["run", "task.ts"])).toBe("àéî\n");
  expect((await cli(dir, ["run", "wrong.ts"])).stderr).toContain("wrong.ts:2:7 - TS2322");
});

test.each([false, true])("register keeps a config in UTF-16 (big-endian: %s)", async (isBigEndian) => {
  const dir = await generated("plain", FILES);
  const config = '{\n  "mcpServers": {\n    "café": { "command": "x" }\n  }\n}\n';
  write(dir, { ".mcp.json": config });
  await cliOk(dir, ["register", "claude-code"]);
  const want = readFileSync(join(dir, ".mcp.json"), "utf8");
  writeFileSync(join(dir, ".mcp.json"), utf16(config, isBigEndian));
  await cliOk(dir, ["register", "claude-code"]);
  expect(want).not.toBe(config);
  expect(readFileSync(join(dir, ".mcp.json"))).toEqual(utf16(want, isBigEndian));
});

test("an env file keeps the key after a line of spaces or an indented comment", async () => {
  const dir = scratch({ ".mcp.json": { mcpServers: { m: { command: "node", envFile: ".env" } } } });
  writeUtf16(dir, { ".env": "ONE=1\r\n   \r\nTWO=é\r\n  # a note\r\nexport THREE='a # b'\r\n" });
  const { env } = resolveTarget({ via: "config", path: ".mcp.json", entry: "m" }, { treeDir: dir, env: {} });
  expect(env).toEqual({ ONE: "1", TWO: "é", THREE: "a # b" });
});
