import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { HttpTransport } from "../../../src/runtime/transports/http/transport.js";

const JSON_TYPE = { "content-type": "application/json" };

/** `answer` gives `[status, headers, body]`, or nothing to leave the response to itself. */
async function serve(answer = () => [204]) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const got = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    const reply = answer(got, seen.push(got), response);
    if (reply) response.writeHead(reply[0], reply[1]).end(reply[2]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, seen, stop };
}

function caller(connection, binding = {}, env = {}, settings = {}) {
  const warnings = [];
  const transport = new HttpTransport(
    { kind: "http", ...connection },
    {
      server: "shop",
      describe: () => (binding ? { binding: { kind: "http", method: "GET", path: "/x", ...binding } } : undefined),
      surroundings: () => ({ treeDir: "/", env }),
      settings: () => settings,
      warn: (message) => warnings.push(message),
    },
  );
  return Object.assign((input = {}, options = {}) => transport.call({ tool: "op", input, options }), { warnings });
}

const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

test.each([
  { given: [JSON_TYPE, '\uFEFF{"id":12345678901234567890}'], want: { id: "12345678901234567890" } },
  { given: [{ "content-type": "text/plain; charset=ISO-8859-1" }, Buffer.from([0xe9])], want: "é" },
  { given: [{ "content-type": "text/plain; charset=windows-1252" }, Buffer.from([0x80, 0x93])], want: "€“" },
  { given: [{ "content-type": "text/plain; charset=Shift_JIS" }, Buffer.from([0x93, 0xfa])], want: "日" },
  { given: [{ "content-type": "text/plain; charset=utf8mb4" }, Buffer.from("é")], want: "é" },
  { given: [{ "content-type": "text/csv" }, Buffer.from("\uFEFFé", "utf16le")], want: "é" },
  { given: [{ ...JSON_TYPE, "content-encoding": "gzip" }, gzipSync("[1]")], want: [1] },
  { given: [{ ...JSON_TYPE, "content-encoding": "br" }, brotliCompressSync("[2]")], want: [2] },
  { given: [{ ...JSON_TYPE, "content-encoding": "deflate" }, deflateRawSync("[3]")], want: [3] },
  { given: [JSON_TYPE, ""], want: undefined },
])("the response $given.0 gives $want", async ({ given, want }) => {
  const { url } = await serve(() => [200, ...given]);
  expect(await caller({ baseUrl: url })()).toEqual(want);
});

test("a download keeps its bytes and name, and the whole result its headers", async () => {
  const headers = { "content-type": "application/zip", "content-disposition": 'attachment; filename="../a.zip"' };
  const { url } = await serve(() => [201, headers, Buffer.from([0xfe, 0])]);
  let whole;
  const file = await caller({ baseUrl: url })({}, { onResult: (result) => (whole = result) });
  expect([file.name, ...new Uint8Array(await file.arrayBuffer())]).toEqual(["a.zip", 0xfe, 0]);
  expect(whole).toMatchObject({ content: [], status: 201, headers });
});

test("malformed JSON is returned as text, with one warning", async () => {
  const call = caller({ baseUrl: (await serve(() => [200, JSON_TYPE, "{oops"])).url });
  expect([await call(), await call(), call.warnings.length]).toEqual(["{oops", "{oops", 1]);
});

test.each([{}, { "content-encoding": "gzip" }])("the size cap holds with %o", async (headers) => {
  const bytes = Buffer.alloc(5000);
  const { url } = await serve(() => [200, headers, headers["content-encoding"] ? gzipSync(bytes) : bytes]);
  const error = await failure(caller({ baseUrl: url }, {}, { MCP_PROJECT_MAX_MESSAGE_BYTES: "1000" })());
  expect(error).toMatchObject({ code: "limit", message: expect.stringContaining("1000 bytes") });
});

test("a GET can have a body", async () => {
  const { url, seen } = await serve();
  await caller({ baseUrl: url }, { body: { mediaType: "application/json" } })({ body: [1] });
  expect(seen).toMatchObject([{ method: "GET", body: "[1]" }]);
});

test("each fault has its code", async () => {
  const [closed, dropping, silent] = await Promise.all([
    serve(),
    serve((_, __, response) => void response.destroy()),
    serve(() => {}),
  ]);
  closed.stop();
  const codeOf = async (call, options?) => (await failure(call({}, options))).code;
  expect(await codeOf(caller({ baseUrl: closed.url }))).toBe("unreachable");
  expect(await codeOf(caller({ baseUrl: dropping.url }))).toBe("call-failed");
  expect(await codeOf(caller({ baseUrl: silent.url }), { timeoutMs: 20 })).toBe("timeout");
  expect(await codeOf(caller({ baseUrl: silent.url }), { idleTimeoutMs: 20 })).toBe("timeout");
  await expect(caller({})()).rejects.toThrow(/Set SHOP_BASE_URL/);
  await expect(caller({}, null)()).rejects.toThrow(/must travel with the code/);
});

test("the variable beats the operation's base URL, and headers keep to the base URL's origin", async () => {
  const [home, other] = await Promise.all([serve(), serve()]);
  const connection = { baseUrl: `${home.url}/v1`, headers: { "X-Team": "${TEAM}" } };
  await caller(connection, { baseUrl: "/media" }, { TEAM: "a" })();
  await caller(connection, { baseUrl: other.url }, { TEAM: "b" })();
  await caller(connection, { baseUrl: "/media" }, { TEAM: "c", SHOP_BASE_URL: `${other.url}/v9` })();
  expect([...home.seen, ...other.seen].map(({ url, headers }) => [url, headers["x-team"]])).toEqual([
    ["/media/x", "a"],
    ["/x", undefined],
    ["/v9/x", "c"],
  ]);
});

const auth = {
  bearer: { type: "token", variable: "T" },
  basic: { type: "basic", variable: "B" },
  header: { type: "key", variable: "H", in: "header", name: "X-Key" },
  query: { type: "key", variable: "Q", in: "query", name: "key" },
  cookie: { type: "key", variable: "C", in: "cookie", name: "sid" },
  oauth: { type: "client-credentials", variable: "O", tokenUrl: "/token" },
};
const security = [{}, { bearer: [], header: [] }, { basic: [] }];

test.each([
  { given: [security, { T: "t\n", H: "h", B: "u:p" }], want: "Bearer t" },
  { given: [security, { T: "t", B: "u:p" }], want: `Basic ${btoa("u:p")}` },
  { given: [security, { T: "t" }], want: undefined },
  { given: [[], { T: "t", H: "h" }], want: undefined },
  { given: [[{ oauth: [] }], { O: "Bearer o" }], want: "Bearer o" },
])("the environment $given.1 sends $want", async ({ given: [alternatives, env], want }) => {
  const { url, seen } = await serve();
  await caller({ baseUrl: url, auth }, { security: alternatives }, env)();
  expect(seen[0].headers.authorization).toBe(want);
});

test("a refusal names the variables and hides the secret", async () => {
  const { url } = await serve((got) => [401, JSON_TYPE, JSON.stringify({ refused: got.url })]);
  const error = await failure(
    caller({ baseUrl: url, auth }, { security, credentials: { query: true } }, { Q: "hush/4711" })(),
  );
  expect(error).toMatchObject({ name: "ToolError", status: 401, body: { refused: "/x?key=***" } });
  expect(error.message).toBe(
    'shop/op: HTTP 401 Unauthorized: {"refused":"/x?key=***"}\nCheck the value and the rights of Q. Set T and H, or B (user:password).',
  );
});

test("credentials follow a redirect within the origin, and none leaves it", async () => {
  const other = await serve();
  const home = await serve(({ url }, count) => [
    307,
    { location: count === 1 ? "/y" : `${other.url}${url}&sig=a%2fb` },
  ]);
  const env = { T: "hush-1111", H: "hush-2222", Q: "hush-3333", C: "hush-4444" };
  const connection = { baseUrl: `${home.url}?api_key=hush-5555`, auth, headers: { "X-Own": "hush-6666" } };
  await caller(connection, { security: [{ bearer: [], header: [], query: [], cookie: [] }] }, env)();
  expect(JSON.stringify(home.seen[1]).match(/hush/g)).toHaveLength(6);
  expect(other.seen[0].url).toBe("/y?sig=a%2fb");
  expect(JSON.stringify(other.seen)).not.toContain("hush");
});

test.each([
  { given: [302, "POST"], want: ["GET", ""] },
  { given: [302, "PUT"], want: ["PUT", "a"] },
  { given: [303, "PUT"], want: ["GET", ""] },
  { given: [308, "POST"], want: ["POST", "a"] },
])("a redirect $given goes on as $want", async ({ given: [status, method], want }) => {
  const { url, seen } = await serve((_, count) => (count === 1 ? [status, { location: "/y" }] : [204]));
  await caller({ baseUrl: url }, { method, body: { mediaType: "text/plain" } })({ body: "a" });
  expect([seen[1].method, seen[1].body]).toEqual(want);
});

test("a loop of redirects ends", async () => {
  const { url } = await serve(() => [302, { location: "/x" }]);
  await expect(caller({ baseUrl: url })()).rejects.toThrow(/more than 10 times/);
});

test.each([
  { given: { method: "GET", after: "0" }, want: 4 },
  { given: { method: "DELETE", after: new Date(0).toUTCString(), status: 503 }, want: 4 },
  { given: { method: "POST", after: "0" }, want: 1 },
  { given: { method: "POST", after: "0", headers: { "Idempotency-Key": "k" } }, want: 4 },
  { given: { method: "GET", after: "3600" }, want: 1 },
  { given: { method: "GET", after: "30", timeoutMs: 20_000 }, want: 1 },
])("$given is sent $want times", async ({ given: { method, after, status = 429, headers, timeoutMs }, want }) => {
  const { url, seen } = await serve(() => [status, { "retry-after": after }]);
  const error = await failure(caller({ baseUrl: url, headers }, { method })({}, { timeoutMs }));
  expect([error.status, seen.length]).toEqual([status, want]);
});

test("a signal ends the wait for a retry", async () => {
  const controller = new AbortController();
  const { url } = await serve(() => {
    setTimeout(() => controller.abort("enough"), 50);
    return [429, { "retry-after": "50" }];
  });
  await expect(caller({ baseUrl: url })({}, { signal: controller.signal })).rejects.toBe("enough");
});

test("calls share one access token, and one more after it is revoked", async () => {
  let [issued, valid] = [0, 1];
  const { url, seen } = await serve((got) => {
    if (got.url === "/token")
      return [200, JSON_TYPE, JSON.stringify({ access_token: `t${++issued}`, expires_in: 600 })];
    return [got.headers.authorization === `Bearer t${valid}` ? 204 : 401];
  });
  const env = { O_CLIENT_ID: "id", O_CLIENT_SECRET: "s:" };
  const call = caller({ baseUrl: url, auth }, { security: [{ oauth: ["a", "b"] }] }, env);
  await Promise.all([call(), call(), call()]);
  valid = 2;
  await Promise.all([call(), call(), call()]);
  expect(issued).toBe(2);
  expect(seen[0]).toMatchObject({
    body: "grant_type=client_credentials&scope=a%20b",
    headers: { authorization: `Basic ${btoa("id:s%3A")}` },
  });
  valid = 0;
  expect([(await failure(call())).status, issued]).toEqual([401, 3]);
});

test("a client secret does not follow the token endpoint's redirect", async () => {
  const other = await serve();
  const { url } = await serve(({ headers }) => (headers.authorization ? [401] : [307, { location: other.url }]));
  const call = caller(
    { baseUrl: url, auth },
    { security: [{ oauth: [] }] },
    { O_CLIENT_ID: "a", O_CLIENT_SECRET: "b" },
  );
  expect([(await failure(call())).code, other.seen]).toEqual(["unauthorized", []]);
});
