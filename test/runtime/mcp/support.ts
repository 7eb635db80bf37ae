import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { startQuirkyHttp } from "../../../fixtures/servers/quirky-http.mjs";
import { openSdkSession } from "../../../src/runtime/transports/mcp/sdk-session.js";

export const fixture = (name) => fileURLToPath(new URL(`../../../fixtures/servers/${name}`, import.meta.url));

export function stdio(args, overrides = {}) {
  const base = { type: "stdio", command: process.execPath, args, cwd: process.cwd(), env: {} };
  return { ...base, label: "node server.js", secrets: [], ...overrides };
}

export const quirky = (...quirks) => stdio([fixture("quirky-stdio.mjs"), ...quirks]);

export const http = (url, overrides = {}) => ({
  type: "http",
  url,
  headers: {},
  label: url,
  secrets: [],
  ...overrides,
});

export async function open(endpoint, options = {}) {
  const session = await openSdkSession(endpoint, { name: "shop", warn: () => {}, ...options });
  onTestFinished(() => session.close());
  return session;
}

/** Stops a server when the test ends. */
export async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

export const quirkyHttp = (quirks?, intercept?) => started(startQuirkyHttp(quirks, intercept));

export const textOf = async (call) => (await call).content[0].text;

export const failureOf = (work) =>
  work.then(
    () => Promise.reject(new Error("expected a failure")),
    (error) => error,
  );

export function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
