import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bundleOptions } from "../../build/bundle-options.js";
import { startEverything } from "../support/real-servers.js";
import { fixture, http, isRunning, open, quirky, started, textOf } from "../runtime/mcp/support.js";

const folder = mkdtempSync(join(tmpdir(), "mcp-project-session-"));
const bundle = join(folder, "session.mjs");

beforeAll(async () => {
  const entryPoints = ["src/runtime/transports/mcp/sdk-session.ts"];
  await build({ ...bundleOptions, entryPoints, outfile: bundle, bundle: true, format: "esm", platform: "node" });
});
afterAll(() => rmSync(folder, { recursive: true }));

function runScript(endpoint, tool, args, ending) {
  const argv = [pathToFileURL(bundle).href, JSON.stringify(endpoint), tool, JSON.stringify(args), ending];
  const script = spawn(process.execPath, [fixture("calling-script.mjs"), ...argv], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void script.kill("SIGKILL"));
  const lines = createInterface({ input: script.stdout })[Symbol.asyncIterator]();
  return { script, exited: once(script, "exit"), nextLine: async () => (await lines.next()).value };
}

test.each([[[]], [["lingers"]], [["launcher", "stubborn"]]])("close ends a server that is %j", async (quirks) => {
  const session = await open(quirky(...quirks));
  const pid = await textOf(session.callTool("pid", {}));
  await session.close();
  expect(session.closed).toBe(true);
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});

test("a script ends by itself, after its server has", async () => {
  const { exited, nextLine } = runScript(quirky("lingers", "noisy"), "pid", {}, "return");
  const pid = await nextLine();
  expect(pid).toMatch(/^\d+$/);
  expect(await exited).toEqual([0, null]);
  expect(isRunning(pid)).toBe(false);
  expect(await nextLine()).toBeUndefined();
});

// Windows has neither signals nor the watchdog.
const onPosix = test.skipIf(process.platform === "win32");

onPosix.each([
  { ending: "exit", want: [0, null] },
  { ending: "throw", want: [1, null] },
  { ending: "wait", signal: "SIGINT", want: [null, "SIGINT"] },
  { ending: "wait", signal: "SIGKILL", want: [null, "SIGKILL"] },
])("a stubborn server behind a launcher does not outlive $ending $signal", async ({ ending, signal, want }) => {
  const { script, exited, nextLine } = runScript(quirky("launcher", "stubborn"), "pid", {}, ending);
  const pid = await nextLine();
  expect(isRunning(pid)).toBe(true);
  if (signal) script.kill(signal);
  expect(await exited).toEqual(want);
  await expect.poll(() => isRunning(pid), { timeout: 20_000 }).toBe(false);
});

onPosix("a script's own signal handler still has its server", async () => {
  const { script, exited, nextLine } = runScript(quirky(), "pid", {}, "handles-signal");
  const pid = await nextLine();
  script.kill("SIGINT");
  expect(await nextLine()).toBe(pid);
  expect(await exited).toEqual([0, null]);
});

test.each(["http", "sse"])("over %s, a script waits for its call and then ends by itself", async (transport) => {
  const { url } = await started(startEverything(transport));
  const { exited, nextLine } = runScript(
    http(url),
    "trigger-long-running-operation",
    { duration: 0.3, steps: 1 },
    "return",
  );
  expect(await nextLine()).toContain("completed");
  expect(await exited).toEqual([0, null]);
});
