import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { chromiumPath, launchChromium } from "../support/chromium.js";
import { cli, cliOk, cliPath, readTree, scratch } from "../support/cli.js";
import { guardedServer } from "../support/oauth.js";

const CALL = ["call", "forecast", '{"region":"Oslo"}', "--verbose"];

/** With `paste`, the browser cannot reach the callback, as on another machine. */
async function logIn(dir, env, paste = false) {
  const child = spawn(process.execPath, [cliPath, "login", "weather", "--no-browser", "--verbose"], {
    cwd: dir,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  const exited = once(child, "exit");
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
  const [address] = await vi.waitUntil(() => /^http.*(?=\n)/m.exec(said), { timeout: 30_000 });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    // The provider's pages name a web font.
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(address);
    await page.fill("[name=login]", "ada");
    await page.fill("[name=password]", "any");
    await page.click("[type=submit]");
    const form = page.locator("form:has([value=consent])");
    if (paste) {
      const step = { maxRedirects: 0 };
      const resume = await page.request.post(await form.getAttribute("action"), {
        ...step,
        form: { prompt: "consent" },
      });
      child.stdin.write(`${(await page.request.get(resume.headers().location, step)).headers().location}\n`);
    } else await form.locator("[type=submit]").click();
    expect([(await exited)[0], said]).toEqual([0, expect.anything()]);
  } finally {
    await browser.close();
  }
  return said;
}

test.skipIf(!chromiumPath)(
  "one login serves generation and calls, outlasts its token, and is revoked by logout",
  async () => {
    const { url, events, tokens, settings } = await guardedServer();
    const [dir, home] = [scratch({ ".mcp.json": { mcpServers: { weather: { url } } } }), scratch()];
    const options = { env: { MCP_PROJECT_HOME: home } };
    expect(await cli(dir, [], options)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`npx mcp-project login ${url}`),
    });
    await logIn(dir, options.env);
    await cliOk(dir, [], options);
    expect(await cliOk(dir, CALL, options)).toBe("Rain in Oslo\n");
    expect(await cliOk(dir, ["doctor"], options)).toContain("logged in");

    settings.tokenSeconds = 1;
    const said = await logIn(dir, options.env, true);
    settings.tokenSeconds = 3600;
    await sleep(2100);
    const together = await Promise.all(Array.from({ length: 10 }, () => cli(dir, CALL, options)));
    expect(together).toEqual(together.map(() => ({ code: 0, stdout: "Rain in Oslo\n", stderr: "" })));
    expect(await cliOk(dir, CALL, options)).toBe("Rain in Oslo\n");
    expect(events).toEqual({ registrations: 1, refreshes: 1, revocations: 0 });

    const files = readdirSync(join(home, "logins"));
    if (process.platform !== "win32")
      expect(files.map((name) => statSync(join(home, "logins", name)).mode & 0o777)).toEqual([0o600]);
    expect(tokens.filter((token) => JSON.stringify([readTree(dir), said]).includes(token))).toEqual([]);
    expect(await cliOk(dir, ["logout", "weather"], options)).toContain("Logged out");
    expect([events.revocations > 0, (await cli(dir, CALL, options)).code]).toEqual([true, 3]);
  },
);

test.skipIf(!chromiumPath)("once the issuer has forgotten our client, the next login registers another", async () => {
  const { url, events, settings, forgetClients } = await guardedServer();
  const dir = scratch({ ".mcp.json": { mcpServers: { weather: { url } } } });
  const options = { env: { MCP_PROJECT_HOME: scratch() } };
  settings.tokenSeconds = 1;
  await logIn(dir, options.env);
  settings.tokenSeconds = 3600;
  forgetClients();
  await sleep(1000);
  expect(await cli(dir, [], options)).toMatchObject({ code: 3, stderr: expect.stringContaining("Log in again") });
  await logIn(dir, options.env);
  await cliOk(dir, [], options);
  expect(events.registrations).toBe(2);
});

test("client credentials from the environment need no login", async () => {
  const { url } = await guardedServer();
  const dir = scratch();
  const env = {
    MCP_PROJECT_HOME: scratch(),
    WEATHER_OAUTH_CLIENT_ID: "ci",
    WEATHER_OAUTH_CLIENT_SECRET: "ci-secret-1",
  };
  await cliOk(dir, ["--url", url, "--folder", "weather"], { env });
  expect(await cli(dir, CALL, { env })).toEqual({ code: 0, stdout: "Rain in Oslo\n", stderr: "" });
  expect((await cli(dir, CALL, { env: { ...env, WEATHER_OAUTH_CLIENT_ID: "" } })).stderr).toContain(
    "Set WEATHER_OAUTH_CLIENT_ID",
  );
  expect((await cli(dir, CALL, { env: { ...env, WEATHER_OAUTH_PRIVATE_KEY: "key.pem" } })).stderr).toContain(
    "WEATHER_OAUTH_PRIVATE_KEY is not",
  );
  const refused = await cli(dir, CALL, { env: { ...env, WEATHER_OAUTH_CLIENT_SECRET: "wrong-secret-2" } });
  expect([refused.code, refused.stderr.includes("wrong-secret-2")]).toEqual([3, false]);
});
