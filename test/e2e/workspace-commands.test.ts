import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, cliOk, readTree, root, scratch, write } from "../support/cli.js";
import { served } from "../support/serving.js";

const MARK = "node -e \"require('fs').writeFileSync('script-ran', '')\"";
const binary = (name, code) => ({
  [`node_modules/${name}/package.json`]: { name, version: "4.5.6", bin: "cli.js" },
  [`node_modules/${name}/cli.js`]: code,
});
const workspace = () =>
  scratch({
    "package.json": {
      name: "top",
      workspaces: ["packages/*"],
      scripts: { build: MARK, help: MARK, deploy: "API_TOKEN=s3cr3t-t0ken-99 ship" },
      devDependencies: { tidy: "1", stuck: "1", loud: "1" },
    },
    "packages/web/package.json": `\uFEFF${JSON.stringify({ name: "web", scripts: { build: MARK } })}`,
    "packages/bad/package.json": "{",
    ...binary(
      "tidy",
      'require("fs").appendFileSync("asked", process.argv.slice(2) + "\\n"); console.log("Tidies up.");',
    ),
    ...binary("stuck", "setInterval(() => {}, 1000);"),
    ...binary("loud", 'setInterval(() => console.log("x".repeat(9999)), 1);'),
    ...binary("indirect", ""),
  });

test("commands are in the catalog and the search, with no function, help, version or secret", async () => {
  const dir = workspace();
  expect(await cli(dir, ["--commands", "."])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(join("bad", "package.json")),
  });
  const tree = readTree(join(dir, "servers"));
  expect(Object.keys(tree).filter((path) => path.startsWith("commands/"))).toEqual(["commands/catalog.md"]);
  expect(tree["commands/catalog.md"]).toMatch(/`npx tidy`[^]*`cd \.\/packages\/web && npm run build`/);
  expect(JSON.stringify(tree)).not.toMatch(/4\.5\.6|Tidies|indirect|s3cr3t/);
  expect(await cliOk(dir, ["search", "deploy"])).toContain("npm run deploy");
  expect(await cliOk(dir, ["inspect", "tidy"])).toMatch(/4\.5\.6[^]*Tidies up/);
  for (const args of [
    ["call", "tidy"],
    ["export", "out"],
  ])
    expect(await cli(dir, args)).toMatchObject({ code: 2, stderr: expect.stringContaining("only documented") });
});

test("help is asked once until a manifest changes, within limits and the roots, and no script runs", async () => {
  const dir = workspace();
  const { text } = await served(dir, ["--commands", "."]);
  const info = async (toolName, projectPath) => JSON.parse(await text("get-tool-info", { toolName, projectPath }));
  const listed = JSON.parse(await text("list-available-tools"));
  const infos = Object.fromEntries(await Promise.all(listed.map(async ({ name }) => [name, await info(name)])));
  expect(infos).toMatchObject({
    tidy: { kind: "binary", version: "4.5.6", help: "Tidies up.", location: "node_modules/tidy/cli.js" },
    stuck: { fault: expect.stringContaining("within 5 s") },
    "packages/web:run:build": { kind: "script", group: "web", cwd: "packages/web" },
  });
  expect(infos.loud.help.length).toBeLessThanOrEqual(50_000);
  expect((await info("build", "packages/web")).command).toBe("npm run build");
  expect(await text("list-available-tools", { projectPath: ".." })).toContain("outside the folders");

  await info("tidy");
  write(dir, { "package-lock.json": "{}" });
  await info("tidy");
  expect(readFileSync(join(dir, "asked"), "utf8")).toBe("--help\n--help\n");
  expect([".", "packages/web"].filter((folder) => existsSync(join(dir, folder, "script-ran")))).toEqual([]);
});

test("this repository gives the real help of npm and vitest", async () => {
  const { text } = await served(scratch(), ["--commands", root]);
  expect(JSON.parse(await text("get-tool-info", { toolName: "npm" }))).toMatchObject({
    version: expect.stringMatching(/^\d/),
    help: expect.stringContaining("npm install"),
  });
  expect(JSON.parse(await text("get-tool-info", { toolName: "vitest" })).help).toContain("--reporter");
});

test.each([
  ['throw new Error("broken");', "crashed"],
  ["process.stdin.resume();", "printed nothing"],
])("a binary that runs %s is named, and has no help", async (code, words) => {
  const dir = scratch({ "package.json": { devDependencies: { odd: "1" } }, ...binary("odd", code) });
  const { text } = await served(dir, ["--commands", "."]);
  const { help, fault } = JSON.parse(await text("get-tool-info", { toolName: "odd" }));
  expect([help, fault]).toEqual([undefined, `odd --help ${words}.`]);
});

test("pnpm's globs find packages at any depth, less those that are negated or installed", async () => {
  const folders = ["apps/a", "libs/x/y", "libs/old", "libs/node_modules/z", "other"];
  const dir = scratch({
    "package.json": {},
    "pnpm-workspace.yaml": 'packages: ["./apps/*/", "libs/**", "!libs/old"]',
    ...Object.fromEntries(folders.map((folder) => [`${folder}/package.json`, { scripts: { go: "go ." } }])),
  });
  const tools = JSON.parse(await cliOk(dir, ["inspect", "--commands", ".", "--json"]));
  expect(tools.filter(({ kind }) => kind === "script").map(({ cwd, summary }) => [cwd, summary])).toEqual([
    ["apps/a", "go ."],
    ["libs/x/y", "go ."],
  ]);
});
