import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { cli, cliOk, scratch } from "../support/cli.js";
import { configOf, mcpTool } from "../support/models.js";

const project = (files = {}) =>
  scratch({
    "mcp.json": configOf("desk", "mail"),
    "desk.json": { tools: [mcpTool("open"), mcpTool("close")] },
    "mail.json": { tools: [mcpTool("send")] },
    ...files,
  });
const SOURCE = ["--config", "mcp.json"];

test("a tree and its sources give the same figures, which are those of the files on disk", async () => {
  const dir = project();
  await cliOk(dir, SOURCE);
  const args = ["analyze", "--json", "--include", "desk/open"];
  const analysis = JSON.parse(await cliOk(dir, args));
  const onDisk = ["catalog.md", "desk/open.ts"].map((path) =>
    countTokens(readFileSync(join(dir, "servers", path), "utf8")),
  );
  expect(analysis).toMatchObject({
    tokenizer: "o200k_base",
    total: {
      full: { tools: 3 },
      selection: { tools: 1 },
      catalog: { selectionTokens: onDisk.reduce((a, b) => a + b) },
    },
  });
  expect(JSON.parse(await cliOk(dir, [...args, ...SOURCE]))).toEqual(analysis);
});

test("says when the tree holds only a selection", async () => {
  const dir = project();
  await cliOk(dir, [...SOURCE, "--exclude", "close"]);
  const { stdout, stderr } = await cli(dir, ["analyze"]);
  expect(stdout).toMatch(/o200k_base[^]*Full list, 2 tools/);
  expect(stderr).toMatch(/only what the tree holds.*source flags/);
  expect((await cli(dir, ["analyze", ...SOURCE])).stderr).toBe("");
});

test("--html replaces an earlier report", async () => {
  const dir = project();
  await cliOk(dir, ["analyze", ...SOURCE, "--html", "out/cost.html"]);
  await cliOk(dir, ["analyze", ...SOURCE, "--html", "out/cost.html", "--exclude", "close"]);
  expect(readFileSync(join(dir, "out/cost.html"), "utf8")).toContain("Selection, 2 tools");
  expect(readdirSync(join(dir, "out"))).toEqual(["cost.html"]);
});

test.each(["site/index.html", "site", "site/index.html/cost.html"])("--html %s is refused", async (path) => {
  const dir = project({ "site/index.html": "<p>mine</p>" });
  const { code, stderr } = await cli(dir, ["analyze", ...SOURCE, "--html", path]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("Give --html") });
  expect(readFileSync(join(dir, "site/index.html"), "utf8")).toBe("<p>mine</p>");
});
