import { join } from "node:path";
import { expect, test } from "vitest";
import { findToolUses } from "../../src/typescript/call-sites.js";
import { ImportResolver } from "../../src/typescript/resolve-import.js";
import { scratch } from "../support/cli.js";
import { serverOf } from "../support/models.js";
import { link } from "../support/monorepo.js";

const servers = [serverOf("a", ["get_one", "get_two"])];
const tools = (manifest) => ({ "tools/package.json": { name: "@acme/tools", ...manifest } });
const SOURCE = tools({ exports: { "./*": "./servers/*/index.js" } });
const DIST = { ...tools({ exports: { "./*": "./dist/*/index.js" } }), "tools/dist/a/index.js": "export {};" };
const LINKS = {
  "node_modules/@acme/tools": "tools",
  "app/node_modules/@acme/helper": "helper",
  linked: "tools/servers",
};

function monorepo(files) {
  const dir = scratch({ "tools/package.json": {}, "helper/package.json": {}, ...files });
  link(dir, LINKS);
  return { dir, treeDir: join(dir, "tools/servers") };
}

function usesOf(main, files) {
  const { dir, treeDir } = monorepo({ "app/main.ts": main, ...files });
  const { uses, unresolved } = findToolUses(join(dir, "app"), treeDir, servers);
  return { tools: [...new Set(uses.map(({ tool }) => tool))], reasons: unresolved.map(({ reason }) => reason) };
}

test.each([
  ["a pattern", "@acme/tools/a", SOURCE],
  ["a file's path", "@acme/tools/servers/a/index.js", {}],
  ["main", "@acme/tools", tools({ main: "servers/a/index.js" })],
  ["a condition", "@acme/tools", tools({ exports: { browser: "./no.js", node: { require: "./servers/a/index.js" } } })],
  [
    "a custom condition",
    "@acme/tools",
    {
      ...tools({ exports: { source: "./servers/a/index.ts", default: "./bundle.js" } }),
      "app/tsconfig.json": { compilerOptions: { customConditions: ["source"] } },
    },
  ],
  ["imports", "#t/a", { ...SOURCE, "app/package.json": { imports: { "#t/*": "@acme/tools/*" } } }],
  ["its own name", "root/a", { "package.json": { name: "root", exports: { "./*": "./tools/servers/*/index.js" } } }],
  ["paths", "~/a", { "tsconfig.json": { compilerOptions: { paths: { "~/*": ["./tools/servers/*"] } } } }],
  ["a link to a tree that is not there yet", "../linked/a/index.js", {}],
  [
    "rootDir",
    "@acme/tools/a",
    { ...DIST, "tools/tsconfig.json": { compilerOptions: { outDir: "dist", rootDir: "servers" } } },
  ],
  [
    "the inputs' folder",
    "../tools/dist/a/index.js",
    { ...DIST, "tools/tsconfig.build.json": { compilerOptions: { outDir: "dist" }, include: ["servers/**/*.ts"] } },
  ],
])("the tree is found through %s", (_, specifier, files) => {
  const { dir, treeDir } = monorepo(files);
  const target = new ImportResolver(treeDir).targetOf(specifier, join(dir, "app/main.ts"));
  expect(target).toMatchObject({ kind: "server", server: "a" });
});

test("an installed package is not the user's code, even under a baseUrl that is the tree", () => {
  const { dir, treeDir } = monorepo({
    "node_modules/zod/index.js": "",
    "tsconfig.json": { compilerOptions: { baseUrl: "tools/servers" } },
  });
  expect(new ImportResolver(treeDir).targetOf("zod", join(dir, "app/main.ts"))).toEqual({ kind: "other" });
});

test.each([
  [
    "a barrel",
    'import { getOne } from "@acme/helper";',
    { "helper/index.ts": 'export { getOne, getTwo } from "@acme/tools/a";' },
  ],
  [
    "a barrel in the tree's folder",
    'import { a } from "../tools/servers"; a.getOne();',
    { "tools/servers/index.ts": 'export * as a from "./a/index.js";' },
  ],
  [
    "a compiled helper",
    'import { job } from "@acme/helper";',
    { "helper/index.js": 'const a = require("@acme/tools/a"); exports.job = () => a.getOne();' },
  ],
])("a use is seen through %s", (_, main, files) => {
  expect(usesOf(main, { ...SOURCE, ...files })).toEqual({ tools: ["get_one"], reasons: [] });
});

test.each([
  ["@acme/tools/a", tools({ exports: { "./*": "./unbuilt/*.js" } }), "may call tools"],
  [
    "@acme/tools/a",
    { ...DIST, "tools/dist/a/index.js": 'import { createClient } from "mcp-project/runtime";' },
    "bundled",
  ],
  ["@acme/gone", { "app/package.json": { dependencies: { "@acme/gone": "workspace:*" } } }, "not installed"],
  ["sdk", { "node_modules/sdk/package.json": { dependencies: { "@acme/tools": "1" } } }, "may call tools"],
])("what is behind %s cannot be traced (%#)", (specifier, files, reason) => {
  expect(usesOf(`import { job } from "${specifier}";`, files).reasons).toEqual([expect.stringContaining(reason)]);
});
