import { expect, onTestFinished, test, vi } from "vitest";
import { childEnvironment } from "../../../src/platform/child-environment.js";
import { failureOf, fixture, isRunning, open, quirky, stdio, textOf } from "./support.js";

test("banners, stray JSON, early notifications and a flood on stderr do no harm", async () => {
  expect(await (await open(quirky("noisy"))).listTools()).toHaveLength(1);
});

test("an early exit names the command, the code and the end of stderr, without secrets", async () => {
  const error = await failureOf(open({ ...quirky("dies"), env: { LICENCE: "gold-4411" }, secrets: ["gold-4411"] }));
  expect(error.code).toBe("unreachable");
  expect(error.message).toMatch(/^shop: .*`node server.js`.*exited with code 7.*\n {2}licence .* was refused\n/s);
  expect(error.stack).not.toContain("gold-4411");
});

test("a death during a call fails it at once, and closes the session", async () => {
  const session = await open(quirky());
  const error = await failureOf(session.callTool("crash", {}));
  expect(error).toMatchObject({ code: "call-failed", message: expect.stringMatching(/code 9.*out of cheese/s) });
  expect(session.closed).toBe(true);
  expect((await failureOf(session.callTool("echo", {}))).code).toBe("call-failed");
});

test("closing fails the calls in flight", async () => {
  const session = await open(quirky());
  const failure = failureOf(session.callTool("hang", {}));
  await session.callTool("echo", {});
  await session.close();
  expect((await failure).code).toBe("call-failed");
});

test.each([
  { given: { command: "no-such-launcher" }, want: /"no-such-launcher" was not found.*PATH/s },
  { given: { cwd: fixture("no-such-folder") }, want: /working directory .*no-such-folder is not there/ },
  { given: { cwd: fixture("sdk-v2.mjs") }, want: /working directory/ },
  ...(process.platform === "win32" ? [] : [{ given: { command: fixture("sdk-v2.mjs") }, want: /not executable/ }]),
  { given: { env: { KEY: "a\0b" } }, want: /ERR_INVALID_ARG_VALUE/ },
])("a server that cannot start says $want", async ({ given, want }) => {
  expect(await failureOf(open(stdio([], given)))).toMatchObject({
    code: "unreachable",
    message: expect.stringMatching(want),
  });
});

test("a server that hangs at the start is given up and ended", async () => {
  const error = await failureOf(open(quirky("mute", "lingers"), { connectTimeoutMs: 2000 }));
  expect(error.code).toBe("unreachable");
  expect(error.message).toMatch(/no answer within 2 s.*waiting for a login.*--connect-timeout/s);
  expect(isRunning(/process (\d+)/.exec(error.message)[1])).toBe(false);
});

test("a server gets the base environment and its own variables, and no others", async () => {
  vi.stubEnv("OTHER_SERVICE_TOKEN", "private");
  onTestFinished(() => void vi.unstubAllEnvs());
  const session = await open({ ...quirky(), env: { STAGE: "two words" } });
  const values = ["STAGE", "PATH", "OTHER_SERVICE_TOKEN"].map((name) => textOf(session.callTool("variable", { name })));
  expect(await Promise.all(values)).toEqual(["two words", process.env.PATH, "undefined"]);
});

test("the base has what launchers need, and not their credentials or the state of an outer npx", () => {
  const kept = {
    https_proxy: "a",
    NODE_EXTRA_CA_CERTS: "b",
    npm_config_registry: "c",
    UV_CACHE_DIR: "d",
    DOCKER_HOST: "e",
  };
  const dropped = { UV_PUBLISH_TOKEN: "f", npm_config_package: "g", NODE_OPTIONS: "h" };
  expect(childEnvironment({ ...kept, ...dropped }, {})).toEqual(kept);
  expect(childEnvironment({ Path: "a", SystemRoot: "b" }, { PATH: "c" }, "win32")).toEqual({
    PATH: "c",
    SystemRoot: "b",
  });
});
