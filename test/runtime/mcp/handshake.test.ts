import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { listen } from "../../../fixtures/servers/quirky-http.mjs";
import { FORECAST_INPUT, weatherServer } from "../../../fixtures/servers/sdk-v2.mjs";
import { REAL_SERVERS } from "../../support/real-servers.js";
import { failureOf, fixture, http, open, quirky, quirkyHttp, started, stdio, textOf } from "./support.js";

const sdkStdio = (...args) => stdio([fixture("sdk-v2.mjs"), ...args]);
const sdkHttp = async (legacy) =>
  http((await started(listen(toNodeHandler(createMcpHandler(weatherServer, { legacy }))))).url);
const failsOnProbe = async () => {
  const refuse = (_, response, message) => message?.method === "server/discover" && response.writeHead(500).end();
  return http((await quirkyHttp([], refuse)).url);
};

test.each([
  { server: "SDK v1 on stdio", reach: () => stdio([REAL_SERVERS.memory]), given: {}, want: "legacy" },
  { server: "SDK v1 on stdio", reach: () => stdio([REAL_SERVERS.memory]), given: { era: "modern" }, want: "legacy" },
  { server: "both eras on stdio", reach: sdkStdio, given: {}, want: "legacy" },
  { server: "both eras on stdio", reach: sdkStdio, given: { era: "modern" }, want: "modern" },
  { server: "both eras on stdio", reach: sdkStdio, given: { era: "legacy", forceEra: "modern" }, want: "modern" },
  { server: "modern only on stdio", reach: () => sdkStdio("modern-only"), given: {}, want: "modern" },
  { server: "exits on a probe", reach: () => quirky("initialize-first"), given: {}, want: "legacy" },
  { server: "exits on a probe", reach: () => quirky("initialize-first"), given: { era: "modern" }, want: "legacy" },
  { server: "both eras on HTTP", reach: () => sdkHttp("stateless"), given: {}, want: "modern" },
  { server: "both eras on HTTP", reach: () => sdkHttp("stateless"), given: { era: "legacy" }, want: "legacy" },
  { server: "modern only on HTTP", reach: () => sdkHttp("reject"), given: { era: "legacy" }, want: "modern" },
  { server: "modern only on HTTP", reach: () => sdkHttp("reject"), given: { transport: "sse" }, want: "modern" },
  { server: "answers a probe with 500", reach: failsOnProbe, given: {}, want: "legacy" },
])("$server, given $given, speaks $want", async ({ reach, given, want }) => {
  const session = await open(await reach(), given);
  expect(session.era).toBe(want);
  expect(await session.listTools()).not.toHaveLength(0);
});

// This fails unless stdio.ts gives its SDK transport the members `pid` and `stderr`.
test("a stdio server that ignores a probe speaks legacy, without being started again", async () => {
  const session = await open(quirky("ignores-unknown"), { era: "modern" });
  expect(session.era).toBe("legacy");
  expect(await session.listTools()).not.toHaveLength(0);
  expect(await textOf(session.callTool("seen", {}))).toMatch(/^server\/discover initialize /);
});

test("a recorded legacy era, like a first contact on stdio, sends no probe", async () => {
  const server = await quirkyHttp();
  await open(http(server.url), { era: "legacy" });
  expect(server.count("server/discover")).toBe(0);
  expect(await textOf((await open(quirky())).callTool("seen", {}))).toMatch(/^initialize /);
});

test.each([
  { server: "modern only on stdio", reach: () => sdkStdio("modern-only"), forceEra: "legacy" },
  { server: "modern only on HTTP", reach: () => sdkHttp("reject"), forceEra: "legacy" },
  { server: "legacy on stdio", reach: quirky, forceEra: "modern" },
])("$server is not renegotiated when forced to $forceEra", async ({ reach, forceEra }) => {
  const error = await failureOf(open(await reach(), { forceEra }));
  expect(error).toMatchObject({ code: "unreachable", mend: expect.stringContaining("--protocol") });
});

test("a modern server gives its name and instructions, and gets its parameter headers", async () => {
  const session = await open(await sdkHttp("reject"));
  expect(session.serverInfo).toEqual({ name: "weather", title: "Weather" });
  expect(session.instructions).toBe("Ask by region.");
  const args = { region: "Tromsø" };
  expect(await textOf(session.callTool("forecast", args, { inputSchema: FORECAST_INPUT }))).toBe("Rain in Tromsø");
  await expect(session.callTool("forecast", args)).rejects.toThrow(/header/i);
});
