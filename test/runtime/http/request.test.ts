import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonSafe } from "../../../src/runtime/transports/http/json-safe.js";
import { buildRequest } from "../../../src/runtime/transports/http/request.js";

const ORIGIN = "http://127.0.0.1";
const build = (binding, input, url = ORIGIN) =>
  buildRequest({ kind: "http", method: "POST", path: "/", ...binding }, input, { url, headers: {} });
const withParameter = (parameter, v) =>
  build({ path: parameter.in === "path" ? "/x/{v}" : "/x", parameters: [{ name: "v", ...parameter }] }, { v });
const withBody = (mediaType, body, encoding?) => build({ body: { mediaType, encoding } }, { body });

const VALUES = ["a b", [0, false], { x: 1, y: "," }];

test.each([
  { given: { in: "path" }, want: ["/a%20b", "/0,false", "/x,1,y,%2C"] },
  { given: { in: "path", explode: true }, want: ["/a%20b", "/0,false", "/x=1,y=%2C"] },
  { given: { in: "path", style: "label" }, want: ["/.a%20b", "/.0,false", "/.x,1,y,%2C"] },
  { given: { in: "path", style: "label", explode: true }, want: ["/.a%20b", "/.0.false", "/.x=1.y=%2C"] },
  { given: { in: "path", style: "matrix" }, want: ["/;v=a%20b", "/;v=0,false", "/;v=x,1,y,%2C"] },
  { given: { in: "path", style: "matrix", explode: true }, want: ["/;v=a%20b", "/;v=0;v=false", "/;x=1;y=%2C"] },
  { given: { in: "query" }, want: ["?v=a%20b", "?v=0&v=false", "?x=1&y=%2C"] },
  { given: { in: "query", explode: false }, want: ["?v=a%20b", "?v=0,false", "?v=x,1,y,%2C"] },
  { given: { in: "query", style: "spaceDelimited" }, want: ["?v=a%20b", "?v=0%20false", "?v=x%201%20y%20%2C"] },
  { given: { in: "query", style: "pipeDelimited" }, want: ["?v=a%20b", "?v=0%7Cfalse", "?v=x%7C1%7Cy%7C%2C"] },
  { given: { in: "query", style: "tabDelimited" }, want: ["?v=a%20b", "?v=0%09false", "?v=x%091%09y%09%2C"] },
  {
    given: { in: "query", style: "deepObject" },
    want: ["?v=a%20b", "?v%5B0%5D=0&v%5B1%5D=false", "?v%5Bx%5D=1&v%5By%5D=%2C"],
  },
])("URL style $given", ({ given, want }) => {
  expect(VALUES.map((value) => withParameter(given, value).url.slice(`${ORIGIN}/x`.length))).toEqual(want);
});

test.each([
  { given: { in: "header" }, want: ["a b", "0,false", "x,1,y,,"] },
  { given: { in: "header", explode: true }, want: ["a b", "0,false", "x=1,y=,"] },
  { given: { in: "cookie" }, want: ["v=a%20b", "v=0; v=false", "x=1; y=%2C"] },
  { given: { in: "cookie", style: "cookie" }, want: ["v=a b", "v=0; v=false", "x=1; y=,"] },
])("header style $given", ({ given, want }) => {
  const headers = VALUES.map((value) => withParameter(given, value).headers);
  expect(headers.map(({ v, cookie }) => v ?? cookie)).toEqual(want);
});

test.each([
  { given: [{ in: "query" }, ""], want: "?v=" },
  { given: [{ in: "query" }, null], want: "" },
  { given: [{ in: "query", explode: false }, []], want: "" },
  { given: [{ in: "query", allowReserved: true }, "a/b:%41&c#%"], want: "?v=a/b:%41%26c%23%25" },
  { given: [{ in: "path", allowReserved: true }, "a/b:c?\\"], want: "/a%2Fb:c%3F%5C" },
  { given: [{ in: "query", mediaType: "application/json" }, [null]], want: "?v=%5Bnull%5D" },
  { given: [{ in: "querystring" }, { a: [1, 2] }], want: "?a=1&a=2" },
  { given: [{ in: "querystring", mediaType: "application/json" }, {}], want: "?%7B%7D" },
])("$given gives $want", ({ given: [parameter, value], want }) => {
  expect(withParameter(parameter, value).url).toBe(`${ORIGIN}/x${want}`);
});

test.each([
  { given: [{ in: "path" }, ""], want: /another path/ },
  { given: [{ in: "path", style: "label" }, "."], want: /another path/ },
  { given: [{ in: "path", allowReserved: true }, "%2E%2e"], want: /another path/ },
  { given: [{ in: "path" }, null], want: /no value for "v"/ },
  { given: [{ in: "header" }, "a\r\nb: c"], want: /control character/ },
  { given: [{ in: "cookie", style: "cookie" }, "a; b=c"], want: /semicolon/ },
  { given: [{ in: "query", key: "w" }, 1], want: /no argument "v"\.\nIt takes: w\./ },
])("$given is refused", ({ given: [parameter, value], want }) => {
  expect(() => withParameter(parameter, value)).toThrow(want);
});

test("no two values leave the segment that they share", () => {
  const text = fc.string({ unit: fc.constantFrom(".", "/", "\\", "%2e", "?", "#", "\t", "a", "\ud800"), maxLength: 3 });
  const property = fc.property(text, text, fc.boolean(), (a, b, allowReserved) => {
    const parameters = ["a", "b"].map((name) => ({ in: "path", name, allowReserved }));
    let url;
    try {
      url = build({ path: "/x/{a}{b}/y", parameters }, { a, b }).url;
    } catch (error) {
      return error.code === "usage";
    }
    return /^\/x\/[^/?#]+\/y$/.test(url.slice(ORIGIN.length));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the base URL's prefix and query and the template's query are kept", () => {
  const binding = { path: "/find?kind=all&q={q}#second", parameters: [{ in: "query", name: "q" }] };
  expect(build(binding, { q: 1 }, `${ORIGIN}/v1/?rev=3`).url).toBe(`${ORIGIN}/v1/find?rev=3&kind=all&q=1`);
});

const FORM = "application/x-www-form-urlencoded";

test.each([
  { given: ["application/ld+json", { a: null, b: 2n ** 64n }], want: '{"a":null,"b":18446744073709551616}' },
  { given: ["application/json", null], want: "null" },
  { given: [FORM, { a: [1, 2], b: { c: 1 }, d: null, e: "" }], want: "a=1&a=2&b=%7B%22c%22%3A1%7D&e=" },
  { given: [FORM, { a: [{ b: 1 }] }, { a: { style: "deepObject" } }], want: "a%5B0%5D%5Bb%5D=1" },
  { given: ["text/csv", "é,1"], want: "é,1" },
  { given: ["application/zip", new Uint8Array([80, 75])], want: "PK" },
  { given: ["image/*", { base64: "UEs=", type: "image/gif" }], want: "PK", type: "image/gif" },
])("the body $given.0", async ({ given, want, type = given[0] }) => {
  const { body, headers } = withBody(...given);
  expect([await body.text(), headers["content-type"]]).toEqual([want, type]);
});

test("a multipart body is read back by another parser", async () => {
  const pages = [new File(["one"], 'a"\r\n.txt'), await jsonSafe(new File(["two"], "b.csv", { type: "text/csv" }))];
  const { body, headers } = withBody(
    "multipart/form-data",
    { pages, meta: { n: 1 }, on: false },
    { pages: { mediaType: "text/plain" } },
  );
  const form = await new Response(body, { headers }).formData();
  expect(
    await Promise.all(form.getAll("pages").map(async (file) => [file.name, file.type, await file.text()])),
  ).toEqual([
    ['a"\r\n.txt', "text/plain", "one"],
    ["b.csv", "text/csv", "two"],
  ]);
  expect([form.get("meta"), form.get("on")]).toEqual(['{"n":1}', "false"]);
});

test.each([
  { given: ["application/xml", { a: 1 }], want: /cannot be written/ },
  { given: ["application/json", { a: new Blob([]) }], want: /is a file/ },
  { given: ["image/png", { base64: "data:image/png;base64,AA" }], want: /not base64/ },
])("a body that $given.0 cannot hold is refused", ({ given, want }) => {
  expect(() => withBody(...given)).toThrow(want);
});
