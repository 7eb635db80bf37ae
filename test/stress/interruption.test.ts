import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { generateTree } from "../../src/project/generate/generate-tree.js";
import { hasDrift } from "../../src/project/tree/drift.js";
import { cli, cliOk, cliPath, exec, readTree, root, scratch, write } from "../support/cli.js";
import { mcpTool, stdioFrom } from "../support/models.js";

const FAILING_DISK = pathToFileURL(join(root, "fixtures/failing-disk.mjs")).href;
const start = scratch({ "shop.json": { name: "shop", tools: [mcpTool("old")] }, "servers/shop/mine.ts": "mine" });
const treeOf = (dir) => readTree(join(dir, "servers"));
const copy = () => {
  const dir = scratch();
  cpSync(start, dir, { recursive: true });
  return dir;
};
let before, after;

beforeAll(async () => {
  await cliOk(start, [...stdioFrom("shop.json"), "--catalog", "none"]);
  before = treeOf(start);
  write(start, { "shop.json": { name: "shop", tools: [mcpTool("fresh")] } });
  const finished = copy();
  await cliOk(finished, []);
  after = treeOf(finished);
});

test.each(["kill", "full disk"])(
  "after a %s at any write, files are whole and the next run completes the tree",
  async (fault) => {
    let step = 1;
    for (; ; step += fault === "kill" ? 1 : 2) {
      const dir = copy();
      const { code, stderr } = await exec(dir, process.execPath, ["--import", FAILING_DISK, cliPath], {
        env: { FAIL_AT: String(step), FAIL_WITH: fault },
      });
      if (code === 0) break;
      if (fault !== "kill") expect([code, stderr]).toEqual([2, expect.stringContaining("Free some disk space")]);

      const visible = Object.entries(treeOf(dir)).filter(([path]) => !path.startsWith("."));
      for (const [path, text] of visible)
        expect([before[path], after[path]], `${path} at step ${step}`).toContain(text);
      const isComplete = JSON.stringify(visible) === JSON.stringify(Object.entries(after));
      if (!isComplete) expect((await cli(dir, ["--check"])).code, `step ${step}`).toBe(1);
      await cliOk(dir, []);
      expect(treeOf(dir), `step ${step}`).toEqual(after);
    }
    expect(step).toBeGreaterThan(10);
  },
);

test("killed at 100 random moments, also while it repairs the last kill, it leaves whole files and spares the user's", async () => {
  // Each version drops some operations, adds some and changes the rest.
  const version = (n) => ({
    openapi: "3.1.0",
    info: { title: "shop", version: "1" },
    servers: [{ url: "https://shop.example" }],
    paths: Object.fromEntries(
      Array.from({ length: 12 }, (_, i) => [`/item${4 * n + i}`, { get: { summary: `Version ${n}` } }]),
    ),
  });
  const dir = scratch({ "servers/shop/mine.ts": "mine" });
  const generate = (check) =>
    generateTree(
      { sources: [{ kind: "openapi", location: "../api.json" }], selection: {}, output: {}, prune: false, check },
      { treeDir: join(dir, "servers"), env: {}, warn() {} },
    );
  const trees = [];
  for (const n of [0, 1, 2]) {
    write(dir, { "api.json": version(n) });
    await generate(false);
    trees.push(treeOf(dir));
  }

  const moments = fc.sample(fc.noBias(fc.record({ step: fc.integer({ min: 1, max: 45 }), goesOn: fc.boolean() })), {
    seed: 20_261_226,
    numRuns: 200,
  });
  let kills = 0;
  for (const [round, { step, goesOn }] of moments.entries()) {
    if (kills === 100) break;
    write(dir, { "api.json": version(round % 3) });
    const { code, stderr } = await exec(dir, process.execPath, ["--import", FAILING_DISK, cliPath], {
      env: { FAIL_AT: String(step), FAIL_WITH: "kill" },
    });
    expect(stderr, `round ${round}`).not.toContain("error:");
    if (code !== 0) kills++;

    const visible = Object.entries(treeOf(dir)).filter(([path]) => !path.startsWith("."));
    for (const [path, text] of visible)
      expect(
        trees.map((tree) => tree[path]),
        `${path} in round ${round}`,
      ).toContain(text);
    expect(visible).toContainEqual(["shop/mine.ts", "mine"]);
    const { drift, interrupted } = await generate(true);
    const isComplete = JSON.stringify(visible) === JSON.stringify(Object.entries(trees[round % 3]));
    expect(isComplete || hasDrift(drift) || interrupted, `round ${round}`).toBe(true);
    if (goesOn) continue;
    await generate(false);
    expect(treeOf(dir), `round ${round}`).toEqual(trees[round % 3]);
  }
  expect(kills).toBe(100);
}, 600_000);

test("runs at the same time each land their server", async () => {
  const names = ["a", "b", "c"];
  const dir = scratch(Object.fromEntries(names.map((name) => [`${name}.json`, { name, tools: [mcpTool("go")] }])));
  await Promise.all(names.map((name) => cliOk(dir, stdioFrom(`${name}.json`))));
  expect(await cliOk(dir, ["--check"])).toContain("3 tools from 3 servers; up to date");
});
