import { spawn } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, cliOk, cliPath, readTree, root, scratch, write } from "../support/cli.js";
import { configOf, mcpTool } from "../support/models.js";

const needsId = {
  inputSchema: { type: "object", properties: { id: { type: "string" }, note: { type: "string" } }, required: ["id"] },
};
async function project(args = []) {
  const dir = scratch({
    "a.json": { tools: [mcpTool("one", { annotations: { readOnlyHint: true } }), mcpTool("two")] },
    "b.json": { tools: [mcpTool("three")] },
    ".mcp.json": configOf("a", "b"),
    "src/job.ts": 'import { one } from "../servers/a/index.js";\n\nawait one();\n',
  });
  await cliOk(dir, args);
  return dir;
}

test("diff names the lines that a breaking change hits, and --check says the same", async () => {
  const dir = await project();
  expect(await cliOk(dir, ["diff"])).toBe("No tool changed.\n");
  write(dir, { "a.json": { tools: [mcpTool("one", { ...needsId, annotations: { readOnlyHint: true } })] } });
  const { code, stdout } = await cli(dir, ["diff", "--used-by", "src"]);
  expect(code).toBe(1);
  expect(stdout.replaceAll("\\", "/")).toContain(
    "a/one: input.id is now required\n      used at src/job.ts:1, src/job.ts:3",
  );
  expect(stdout).toContain("a/two was removed (not in use)");
  expect((await cli(dir, ["--check"])).stdout).toContain("a/one: input.id is now required");

  cpSync(join(dir, "servers/mcp-project.lock.json"), join(dir, "old.json"));
  await cliOk(dir, []);
  expect((await cli(dir, ["diff", "old.json", "servers", "--markdown"])).stdout).toContain("- `a/two` was removed");
});

test("--fail-on breaking passes a new tool, and a lost hint is no removal", async () => {
  const dir = await project(["--read-only"]);
  write(dir, { "a.json": { tools: [mcpTool("one"), mcpTool("new", { annotations: { readOnlyHint: true } })] } });
  const { changes } = JSON.parse(await cliOk(dir, ["diff", "--fail-on", "breaking", "--json"]));
  expect(changes.map(({ severity, tool }) => `${severity} ${tool}`)).toEqual(["review one", "compatible new"]);
});

test("an unreachable server is exit code 3 and no removal, while one taken out of the config is removed", async () => {
  const dir = await project();
  write(dir, { "b.json": { dies: "no" } });
  expect(await cli(dir, ["diff"])).toMatchObject({ code: 3, stdout: expect.not.stringContaining("removed") });
  write(dir, { ".mcp.json": configOf("a") });
  expect(await cli(dir, ["diff"])).toMatchObject({ code: 1, stdout: expect.stringContaining("b/three was removed") });
});

test("--offline checks and rebuilds with no source at all", async () => {
  const dir = await project();
  const before = readTree(join(dir, "servers"));
  for (const path of [".mcp.json", "servers/a"]) rmSync(join(dir, path), { recursive: true });
  expect((await cli(dir, ["--offline", "--check"])).code).toBe(1);
  await cliOk(dir, ["--offline"]);
  expect(readTree(join(dir, "servers"))).toEqual(before);
});

function watch(dir, args) {
  const child = spawn(process.execPath, [cliPath, "--watch", ...args], { cwd: dir });
  onTestFinished(() => void child.kill());
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  const until = (holds) => vi.waitUntil(holds, { timeout: 60_000, interval: 100 });
  return { says: (words) => until(() => said.includes(words)), writes: (path) => until(() => readTree(dir)[path]) };
}

test("--watch follows a document through a half-saved state", async () => {
  const api = (operationId) => ({
    openapi: "3.1.0",
    info: { title: "Shed" },
    paths: { "/a": { get: { operationId } } },
  });
  const dir = scratch({ "api.json": api("first") });
  const { says, writes } = watch(dir, ["--openapi", "api.json"]);
  await says("Watching");
  write(dir, { "api.json": '{"openapi": "3.1' });
  await says("error:");
  expect(readTree(dir)["servers/shed/first.ts"]).toBeDefined();
  write(dir, { "api.json": api("second") });
  await writes("servers/shed/second.ts");
});

test.each(["legacy", "modern"])("--watch follows a %s server that announces a new tool", async (era) => {
  const dir = scratch();
  const server = join(root, "fixtures/servers/growing.mjs");
  const { says, writes } = watch(dir, ["--stdio", `node "${server}"`, "--folder", "s", "--protocol", era]);
  await says("Watching");
  write(dir, { grow: "" });
  await writes("servers/s/later.ts");
});
