import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { urlEndpoint } from "../../../src/runtime/endpoints/url-endpoint.js";
import { listen } from "../../../fixtures/servers/quirky-http.mjs";
import { startEverything } from "../../support/real-servers.js";
import { failureOf, http, open, quirkyHttp, started, textOf } from "./support.js";

const isCall = (message) => message?.method === "tools/call";

test.each(["http", "sse"])("finds and uses the everything server over %s", async (transport) => {
  const { url } = await started(startEverything(transport));
  for (const recorded of [undefined, "http", "sse"]) {
    const session = await open(http(url), { transport: recorded, connectTimeoutMs: 20_000 });
    expect(session).toMatchObject({ transport, era: "legacy", instructions: expect.any(String) });
    expect((await session.listTools()).map((tool) => tool.name)).toContain("echo");
    expect(await textOf(session.callTool("echo", { message: "hi" }))).toBe("Echo: hi");
  }
});

test("goes on after the everything server restarts", async () => {
  const before = await started(startEverything("http"));
  const session = await open(http(before.url));
  await before.stop();
  await started(startEverything("http", before.port));
  expect(await textOf(session.callTool("echo", { message: "again" }))).toBe("Echo: again");
});

test("the end of an SSE stream fails the call and closes the session", async () => {
  const server = await started(startEverything("sse"));
  const session = await open(http(server.url));
  const call = session.callTool(
    "trigger-long-running-operation",
    { duration: 60, steps: 600 },
    { onProgress: server.stop },
  );
  expect((await failureOf(call)).code).toBe("call-failed");
  expect(session.closed).toBe(true);
});

test("concurrent calls share one renewal of an expired session", async () => {
  const server = await quirkyHttp();
  const warn = vi.fn();
  const session = await open(http(server.url), { warn });
  server.sessions.clear();
  const texts = await Promise.all([1, 2, 3].map((n) => textOf(session.callTool("echo", { n }))));
  expect(texts).toEqual(['{"n":1}', '{"n":2}', '{"n":3}']);
  expect(server.count("initialize")).toBe(2);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("expired"));
});

test("a failed renewal is tried afresh by the next call", async () => {
  let down = false;
  const server = await quirkyHttp(
    [],
    (_, response, message) => down && !isCall(message) && response.writeHead(503).end(),
  );
  const session = await open(http(server.url));
  server.sessions.clear();
  down = true;
  expect((await failureOf(session.callTool("echo", {}))).message).toContain("503");
  down = false;
  expect(await textOf(session.callTool("echo", {}))).toBe("{}");
});

test.each([
  { status: 404, code: "call-failed", sent: 2 },
  { status: 500, code: "call-failed", sent: 1 },
  { status: 401, code: "unauthorized", sent: 1 },
])("a call that always gets $status is sent $sent time(s)", async ({ status, code, sent }) => {
  const server = await quirkyHttp([], (_, response, message) => isCall(message) && response.writeHead(status).end());
  const error = await failureOf((await open(http(server.url))).callTool("echo", {}));
  expect(error).toMatchObject({ code, message: expect.stringContaining(`HTTP ${status}`) });
  expect(server.count("tools/call")).toBe(sent);
});

test.each([
  {
    given: "an empty stream",
    answer: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(),
  },
  { given: "a broken socket", answer: (response) => response.destroy() },
  { given: "202 Accepted", answer: (response) => response.writeHead(202).end() },
  {
    given: "JSON that is no answer",
    answer: (response) => response.writeHead(200, { "content-type": "application/json" }).end("{}"),
  },
  {
    given: "an error without an id",
    answer: (response) =>
      response
        .writeHead(200, { "content-type": "application/json" })
        .end('{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}'),
  },
])("a call answered with $given fails without a time-out", async ({ answer }) => {
  const server = await quirkyHttp([], (_, response, message) => isCall(message) && answer(response));
  const session = await open(http(server.url));
  const error = await failureOf(session.callTool("echo", {}, { totalTimeoutMs: 5000 }));
  expect(error.code).toBe("call-failed");
  expect(error.reason.length).toBeLessThan(200);
  expect(server.count("tools/call")).toBe(1);
});

test.each([
  { status: 401, code: "unauthorized", mend: "--header" },
  { status: 403, code: "unauthorized", mend: "scopes" },
  { status: 502, code: "unreachable", mend: "later" },
])("$status at the opening is reported, and SSE is not tried", async ({ status, code, mend }) => {
  const server = await quirkyHttp([], (request, response) =>
    response.writeHead(status).end(`no: ${request.headers["x-key"]}`),
  );
  const error = await failureOf(
    open(http(server.url, { headers: { "X-Key": "tulip-9090" }, secrets: ["tulip-9090"] })),
  );
  expect(error).toMatchObject({
    code,
    reason: expect.stringContaining(`HTTP ${status}`),
    mend: expect.stringContaining(mend),
  });
  expect(error.stack).not.toContain("tulip");
  expect(server.count("GET")).toBe(0);
});

test("when both transports fail, both errors are reported", async () => {
  const server = await quirkyHttp([], (_, response, message) => response.writeHead(message ? 405 : 410).end("<html>"));
  expect((await failureOf(open(http(server.url)))).reason).toMatch(
    /Streamable HTTP: HTTP 405.*\n.*SSE: HTTP 410 Gone$/,
  );
});

test("a closed port, a web page and a server that hangs each name their cause", async () => {
  const page = await started(
    listen((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>")),
  );
  const mute = await started(listen(() => {}));
  expect((await failureOf(open(http(page.url)))).message).toMatch(/text\/html.*MCP endpoint/s);
  expect((await failureOf(open(http(mute.url), { connectTimeoutMs: 200 }))).message).toMatch(
    /0\.2 s.*--connect-timeout/s,
  );
  await mute.stop();
  expect(await failureOf(open(http(mute.url)))).toMatchObject({
    code: "unreachable",
    reason: expect.stringContaining("ECONNREFUSED"),
  });
});

test.each(["http", "sse"])("headers do not follow a redirect to another origin over %s", async (transport) => {
  const other = await quirkyHttp();
  const server = await quirkyHttp([], (_, response) => response.writeHead(307, { location: other.url }).end());
  const error = await failureOf(open(http(server.url, { headers: { "X-Key": "k" }, transport })));
  expect(error.reason).toContain(other.url);
  expect(other.requests).toEqual([]);
});

const endpointOf = (url, headers) =>
  urlEndpoint({ via: "url", url, headers }, { env: {}, workspaceFolder: "/" }, "shop");

test("headers and a login in the URL follow a redirect within the origin", async () => {
  const server = await quirkyHttp(
    [],
    (request, response) => request.url === "/mcp" && response.writeHead(308, { location: "/mcp/" }).end(),
  );
  await open(endpointOf(server.url.replace("//", "//ann:p%40ss@"), { "X-Key": "k" }));
  for (const { headers } of server.requests)
    expect(headers).toMatchObject({ "x-key": "k", authorization: `Basic ${btoa("ann:p@ss")}` });
});

test("a header that cannot be sent is named, and its value is not", () => {
  expect(() => endpointOf("http://127.0.0.1/mcp", { "X-Key": "one\ntwo" })).toThrow(
    /^The header X-Key of shop holds a line break(?![^]*one\ntwo)/,
  );
});

test("a refused GET stream is ignored, and closing ends the server's session", async () => {
  const server = await quirkyHttp();
  const session = await open(http(server.url));
  await expect.poll(() => server.count("GET")).toBe(1);
  expect(await session.listTools()).toHaveLength(1);
  await session.close();
  expect(server.sessions.size).toBe(0);
});

test("in the modern era, an abort closes the call's response stream", async () => {
  const controller = new AbortController();
  let closed;
  const server = await quirkyHttp(["modern"], (_, response, message) => {
    if (!isCall(message)) return;
    closed = once(response, "close");
    controller.abort();
  });
  const session = await open(http(server.url));
  expect((await failureOf(session.callTool("hang", {}, { signal: controller.signal }))).name).toBe("AbortError");
  await closed;
  expect(server.count("notifications/cancelled")).toBe(0);
});

test("a response stream that breaks after an event id is resumed, and the call is not sent again", async () => {
  const stream = { "content-type": "text/event-stream" };
  let id;
  const server = await quirkyHttp([], (request, response, message) => {
    if (isCall(message)) {
      id = message.id;
      return response.writeHead(200, stream).end("id: e1\nretry: 10\ndata:\n\n");
    }
    const answer = { jsonrpc: "2.0", id, result: { content: [{ type: "text", text: "late" }] } };
    return (
      request.headers["last-event-id"] === "e1" &&
      response.writeHead(200, stream).end(`data: ${JSON.stringify(answer)}\n\n`)
    );
  });
  expect(await textOf((await open(http(server.url))).callTool("echo", {}))).toBe("late");
  expect(server.count("tools/call")).toBe(1);
});
