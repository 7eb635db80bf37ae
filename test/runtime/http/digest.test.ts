import { createHash } from "node:crypto";
import httpAuth from "http-auth";
import { expect, test } from "vitest";
import { digestAuthorization, digestChallenge } from "../../../src/runtime/transports/http/digest.js";
import { HttpTransport } from "../../../src/runtime/transports/http/transport.js";
import { describeApi } from "../../../src/sources/openapi/tools/describe-api.js";
import { onLoopback } from "../../support/loopback.js";

const PASSWORD = "made:up-pw-7";

/** Reads a document with these HTTP schemes as alternatives, and gives a function that calls its one operation. */
function api(url, schemes, env = { SHOP_LOGIN: `ann:${PASSWORD}` }) {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const entries = Object.entries(schemes);
  const post = { parameters: [{ in: "query", name: "q" }], requestBody: { content: { "text/plain": {} } } };
  const root = {
    servers: [{ url }],
    paths: { "/notes": { post } },
    security: entries.map(([name]) => ({ [name]: [] })),
    components: {
      securitySchemes: Object.fromEntries(entries.map(([name, scheme]) => [name, { type: "http", scheme }])),
    },
  };
  const server = describeApi([{ root, version: "3.0", file: "api.json" }], { name: "shop", warn });
  const context = {
    server: "shop",
    describe: () => server.tools[0],
    surroundings: () => ({ treeDir: "/", env }),
    settings: () => ({}),
    warn,
  };
  const transport = new HttpTransport(server.connection, context);
  return { server, warnings, call: () => transport.call({ tool: "op", input: { q: "a b", body: "hi" }, options: {} }) };
}

function guarded(
  options,
  answer = (request, response) => request.pipe(response.setHeader("content-type", "text/plain")),
) {
  const hashOf = (user) => createHash("md5").update(`${user}:Shop:${PASSWORD}`).digest("hex");
  const guard = httpAuth.digest({ realm: "Shop", ...options }, (user, done) => done(hashOf(user)));
  return Object.assign(guard.check(answer), { guard });
}

async function recording(listener) {
  const sent = [];
  const url = await onLoopback((request, response) => {
    sent.push(request.headers.authorization);
    listener(request, response, sent.length);
  });
  return { url, sent };
}

test.each([
  { algorithm: "MD5", want: "8ca523f5e9506fed4657c9700eebdbec" },
  { algorithm: "SHA-256", want: "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1" },
])("RFC 7616's example for $algorithm", ({ algorithm, want }) => {
  const challenge = digestChallenge(
    `Negotiate YII=, Digest nonce="x", algorithm=SHA-1, Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=${algorithm}, nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", opaque="a, \\"b", Basic realm="other"`,
  );
  const request = { method: "GET", url: "http://example.org/dir/index.html" };
  const header = digestAuthorization(
    challenge,
    { value: "Mufasa:Circle of Life" },
    request,
    "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ",
  );
  expect(header).toContain(`qop=auth, response="${want}", opaque="a, \\"b"`);
});

test.each([
  { userhash: true, want: 'username="793263caabb707a56211940d90411ea4a575adeccb7e360aeb624ed06ece9b0b"' },
  { userhash: false, want: "username*=UTF-8''J%C3%A4s%C3%B8n%20Doe" },
])("RFC 7616's example for SHA-512-256, as its erratum corrects it, with userhash=$userhash", ({ userhash, want }) => {
  const challenge = digestChallenge(
    `Digest realm="api@example.org", qop="auth", algorithm=SHA-512-256, nonce="5TsQWLVdgBdmrQ0XsxbDODV+57QdFR34I9HAbC/RVvkK", charset=UTF-8, userhash=${userhash}`,
  );
  const request = { method: "GET", url: "http://api.example.org/doe.json" };
  const header = digestAuthorization(
    challenge,
    { value: "Jäsøn Doe:Secret, or not?" },
    request,
    "NTg6RKcb9boFIAS3KrFK9BGeh+iDa/sm6jUMp2wds69v",
  );
  expect(header).toContain(want);
  expect(header).toContain('response="3798d4131c277846293534c3edc11bd8a5e4cdcbff78b05db9d95eeb1cec68a5"');
});

test.each([{}, { algorithm: "MD5-sess" }, { qop: "none" }])(
  "a real server with %j accepts the answer",
  async (options) => {
    const { url, sent } = await recording(guarded(options));
    const { server, call } = api(url, { login: "Digest" });
    // This is also how every earlier lock file stores the scheme.
    expect(server.connection.auth).toEqual({ login: { type: "token", variable: "SHOP_LOGIN", prefix: "Digest" } });
    expect(server.variables[0].purpose).toBe("user:password");
    expect(await call()).toBe("hi");
    expect(sent).toEqual([undefined, expect.stringContaining('uri="/notes?q=a%20b"')]);
    expect(sent.join()).not.toContain(PASSWORD);
  },
);

test("a stale nonce is answered again, and a wrong password is not", async () => {
  const listener = guarded({});
  const { url, sent } = await recording((request, response, count) => {
    if (count === 2) listener.guard.nonces.length = 0;
    listener(request, response);
  });
  expect([await api(url, { login: "digest" }).call(), sent.length]).toEqual(["hi", 3]);
  await expect(api(url, { login: "digest" }, { SHOP_LOGIN: "ann:wrong" }).call()).rejects.toThrow(/401[^]*SHOP_LOGIN/);
  await expect(api(url, { login: "digest" }, { SHOP_LOGIN: "alone" }).call()).rejects.toThrow("user:password");
  expect(sent.length).toBe(6);
});

test("a challenge is answered after a redirect only within the origin", async () => {
  const other = await recording(guarded({}));
  let target = "/moved";
  const { url, sent } = await recording(
    guarded({}, (request, response) =>
      request.url === "/moved" ? response.writeHead(204).end() : response.writeHead(307, { location: target }).end(),
    ),
  );
  const { call } = api(url, { login: "digest" });
  await call();
  expect(sent.at(-1)).toContain('uri="/moved"');
  target = other.url;
  await expect(call()).rejects.toThrow("credentials do not follow");
  expect(other.sent).toEqual([undefined]);
});

test("a server that asks for Basic instead gets no password", async () => {
  const { url, sent } = await recording((_, response) =>
    response.writeHead(401, { "www-authenticate": 'Basic realm="x"' }).end(),
  );
  await expect(api(url, { login: "digest" }).call()).rejects.toThrow("no digest challenge");
  expect(sent).toEqual([undefined]);
});

test.each(["Negotiate", "ntlm", "SCRAM-SHA-256", "HOBA", "Mutual"])(
  "%s is refused, unless another scheme is set",
  async (login) => {
    const { url, sent } = await recording((_, response) => response.writeHead(204).end());
    const { warnings, call } = api(url, { login });
    expect(warnings).toEqual([expect.stringMatching(/login: .*not supported/)]);
    await expect(call()).rejects.toThrow("not supported, so nothing was sent");
    await api(url, { login, key: "Token" }, { SHOP_LOGIN: `ann:${PASSWORD}`, SHOP_KEY: "abc" }).call();
    expect(sent).toEqual(["Token abc"]);
  },
);
