import { spawnSync } from "node:child_process";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { withFileLock } from "../../src/platform/file-lock.js";
import { LoginStore } from "../../src/runtime/auth/login-store.js";
import { scratch } from "../support/cli.js";

test("holders of one lock take turns, and another lock in the folder is independent", async () => {
  const dir = scratch();
  const steps = [];
  const work = async () => {
    steps.push("in");
    await withFileLock(join(dir, "b"), nextTurn);
    steps.push("out");
  };
  await Promise.all([1, 2, 3].map(() => withFileLock(join(dir, "a"), work)));
  expect([steps.join(" "), readdirSync(dir)]).toEqual(["in out in out in out", []]);
});

test("the claim of a process that has ended is removed", async () => {
  const dir = scratch({ [`a-busy-${spawnSync(process.execPath, ["-v"]).pid}-x`]: "" });
  expect([await withFileLock(join(dir, "a"), () => 1), readdirSync(dir)]).toEqual([1, []]);
});

test("where process ids are not checked, a claim holds until it is old", async () => {
  const claim = `a-busy-${process.pid}-x`;
  const dir = scratch({ [claim]: "" });
  let hasRun = false;
  const locked = withFileLock(join(dir, "a"), () => (hasRun = true), { checksProcessIds: false });
  expect(hasRun).toBe(false);
  utimesSync(join(dir, claim), 0, 0);
  expect(await locked).toBe(true);
});

test.skipIf(process.platform === "win32")("only the user can enter the folder of logins", async () => {
  const store = new LoginStore("https://tickets.example/mcp", { MCP_PROJECT_HOME: scratch() });
  expect(await store.locked(() => statSync(dirname(store.path)).mode & 0o777)).toBe(0o700);
});
