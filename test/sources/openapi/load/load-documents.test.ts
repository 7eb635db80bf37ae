import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderOf, returning, serve } from "../../../../fixtures/openapi/load/scratch.js";
import { LIMITS } from "../../../../src/model/limits.js";
import { loadDocuments } from "../../../../src/sources/openapi/load/load-documents.js";

async function load(location, options = {}) {
  const warnings = [];
  const documents = await loadDocuments(location, { label: "api", warn: (text) => warnings.push(text), ...options });
  return { documents, root: documents[0].root, warnings };
}
const loadFiles = (files) => load(join(folderOf(files), "api"));
const resultOf = (root) => root.paths["/tides"].get.responses[200].content["application/json"].schema;
const named = (name) => ({ $ref: `#/components/schemas/${name}` });

describe("text", () => {
  const yaml =
    "openapi: 3.0\ninfo:\n  description: |\n    a\n    b\n  version: 2031-04-05\nx-codes: {200: on, 1.10: b}\n";
  const want = {
    openapi: 3,
    info: { description: "a\nb\n", version: "2031-04-05" },
    "x-codes": { 200: "on", "1.10": "b" },
  };

  test.each([
    { name: "YAML", given: yaml },
    { name: "YAML with a BOM and CRLF", given: `\ufeff${yaml.replaceAll("\n", "\r\n")}` },
    { name: "YAML 1.1", given: `%YAML 1.1\n---\n${yaml}` },
    { name: "JSON with a BOM and a comment", given: `\ufeff// saved by hand\r\n${JSON.stringify(want)}` },
  ])("$name", async ({ given }) => {
    expect((await loadFiles({ api: given })).documents).toEqual([{ root: want, version: "3.0", file: "api" }]);
  });

  test("anchors and merge keys work however often they are used", async () => {
    const uses = "  - { b: 3, <<: *base }\n".repeat(500);
    const { root } = await loadFiles({ api: `openapi: 3.1.0\nx-base: &base { a: 1, b: 2 }\nx-uses:\n${uses}` });
    expect(root["x-uses"]).toEqual(Array.from({ length: 500 }, () => ({ a: 1, b: 3 })));
  });

  test("a repeated key warns", async () => {
    const { root, warnings } = await loadFiles({ api: "openapi: 3.1.0\nx-a: 1\nx-a: 2\n" });
    expect([root["x-a"], warnings]).toEqual([2, [expect.stringContaining('"x-a" at line 3, column 1')]]);
  });

  const bomb = Array.from({ length: 40 }, (_, i) => `k${i + 1}: &k${i + 1} [*k${i}, *k${i}]`).join("\n");
  test.each([
    { given: "", want: /is empty/ },
    { given: "<!DOCTYPE html>\n<a>b: c: d</a>", want: /HTML page/ },
    { given: { info: { _postman_id: "1" }, item: [] }, want: /Postman/ },
    { given: { openapi: "4.0.0" }, want: /version 4.0.0/ },
    { given: '{\r\n  "a": 1\r\n  "b": 2 }', want: /not valid JSON at line 3, column 3: comma expected/ },
    { given: "a: 1\nb: c: d\n", want: /not valid YAML at line 2, column 4/ },
    { given: "a: &a [*a]", want: /alias \*a/ },
    { given: `k0: &k0 []\n${bomb}`, want: /aliases of api expand past/ },
    { given: "[".repeat(50_000) + "]".repeat(50_000), want: /nests deeper/ },
    { given: `a: ${"[".repeat(5_000)}${"]".repeat(5_000)}`, want: /nests deeper/ },
    { given: returning({ $ref: "gone.yaml#/A" }), want: /gone.yaml is missing: api refers/ },
  ])("refuses with $want", async ({ given, want: message }) => {
    await expect(loadFiles({ api: given })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(message),
    });
  });

  test("refuses a file past the size limit", async () => {
    const path = join(folderOf({ api: "" }), "api");
    truncateSync(path, LIMITS.documentBytes + 1);
    await expect(load(path)).rejects.toMatchObject({ code: "limit" });
  });
});

describe("references", () => {
  test("a cycle across files keeps its names", async () => {
    const { root } = await loadFiles({
      api: {
        openapi: "3.0.3",
        paths: { "/tides": { $ref: "paths/tides.json" } },
        components: { schemas: { Port: { $ref: "a b/port.json" } } },
      },
      "paths/tides.json": returning({ $ref: "../a%20b/all.yml#/Tide" }).paths["/tides"],
      "a b/all.yml": "Tide: { properties: { port: { $ref: port.json }, next: { $ref: '#/Tide' } } }",
      "a b/port.json": { items: { $ref: "all.yml#/Tide" }, not: { $ref: "../api#/components/schemas/Port" } },
    });
    expect(resultOf(root)).toEqual(named("Tide"));
    expect(root.components.schemas).toEqual({
      Port: { items: named("Tide"), not: named("Port") },
      Tide: { properties: { port: named("Port"), next: named("Tide") } },
    });
  });

  test("a discriminator follows schemas that are moved or renamed", async () => {
    const oneOf = [{ $ref: "Ebb.json" }, { $ref: "Flood.json" }];
    const discriminator = { propertyName: "kind", mapping: { in: "Flood.json", none: "Ebb" } };
    const api = returning({ oneOf, discriminator }, { components: { schemas: { Ebb: {} } } });
    const { root } = await loadFiles({ api, "Ebb.json": {}, "Flood.json": {} });
    const want = { in: named("Flood").$ref, none: named("Ebb").$ref, Ebb: named("Ebb2").$ref };
    expect(resultOf(root).discriminator.mapping).toEqual(want);
  });

  test("data, dangling pointers and addresses out of reach stay as they are", async () => {
    const data = { $ref: "gone.json" };
    const anyOf = [{ $ref: "b.json#/No" }, { $ref: "http://127.0.0.1:1/a.json" }];
    const schema = { example: data, enum: [data], "x-a": data, properties: { $ref: { type: "string" } }, anyOf };
    const { root, warnings } = await loadFiles({ api: returning(schema), "b.json": {} });
    expect([resultOf(root), warnings]).toEqual([schema, [expect.stringContaining("relative paths only")]]);
  });
});

test("a folder gives its documents in order, and passes over the rest", async () => {
  const api = returning({});
  const { documents } = await load(
    folderOf({ "b.JSON": api, "a/z.yml": api, "Z.yaml": api, "part.json": {}, "a.md": "[" }),
  );
  expect(documents.map(({ file }) => file)).toEqual(["Z.yaml", "a/z.yml", "b.JSON"]);
  await expect(load(folderOf({ "part.json": {} }))).rejects.toThrow("holds no OpenAPI document");
});

test("Swagger keeps all that a call needs", async () => {
  const list = { type: "array", items: { type: "string" } };
  const post = {
    produces: ["text/csv"],
    parameters: [{ $ref: "#/parameters/chart" }, { name: "marks", in: "formData", ...list }],
    responses: { 200: { $ref: "#/responses/Done" } },
  };
  const api = {
    swagger: 2,
    host: "harbour.example",
    basePath: "/v2",
    schemes: ["http", "https"],
    produces: ["application/json"],
    parameters: { chart: { name: "chart", in: "formData", type: "file", required: true } },
    responses: { Done: { schema: { $ref: "Log.json" } } },
    securityDefinitions: { app: { type: "oauth2", flow: "application", tokenUrl: "/token" } },
    paths: { "/charts": { post, parameters: [{ name: "ids", in: "query", collectionFormat: "tsv", ...list }] } },
  };
  const { root } = await loadFiles({ api, "Log.json": { "x-nullable": true } });
  const schema = { properties: { chart: { type: "string", format: "binary" }, marks: list }, required: ["chart"] };
  expect(root.paths["/charts"].post).toMatchObject({
    parameters: [{ name: "ids", style: "tabDelimited", explode: false, schema: list }],
    requestBody: {
      required: true,
      content: { "multipart/form-data": { schema, encoding: { marks: { explode: false } } } },
    },
    responses: { 200: { content: { "text/csv": { schema: named("Log") } } } },
  });
  expect(root).toMatchObject({
    servers: [{ url: "https://harbour.example/v2" }],
    components: {
      schemas: { Log: { nullable: true } },
      securitySchemes: { app: { flows: { clientCredentials: { tokenUrl: "/token" } } } },
    },
  });
});

describe("a URL", () => {
  test("reaches its own origin and nothing else", async () => {
    const seen = [];
    const other = await serve((request, response) => response.end(String(seen.push(request.url))));
    const local = `file://${join(folderOf({ "a.json": {} }), "a.json")}`;
    const anyOf = ["Tide.json", `${other}/a.json`, "away.json", local].map(($ref) => ({ $ref }));
    const origin = await serve(({ url, headers }, response) => {
      if (headers["x-key"] !== "k") response.writeHead(401).end();
      else if (url === "/away.json") response.writeHead(302, { location: other }).end();
      else response.end(JSON.stringify(url === "/api" ? returning({ anyOf }) : {}));
    });
    const { root, warnings } = await load(`${origin}/api`, { headers: { "X-Key": "k" } });
    expect([resultOf(root).anyOf, warnings.length, seen]).toEqual([[named("Tide"), ...anyOf.slice(1)], 3, []]);
  });

  test("leaves its headers behind when it moves to another origin", async () => {
    const other = await serve(({ headers }, response) => response.end(JSON.stringify({ openapi: "3.2.0", headers })));
    const origin = await serve((_, response) => response.writeHead(307, { location: `${other}/new` }).end());
    const { root, documents } = await load(origin, { headers: { "X-Key": "k" } });
    expect([root.headers["x-key"], documents[0].url]).toEqual([undefined, `${other}/new`]);
  });

  test.each([
    { given: 403, want: "unauthorized" },
    { given: 404, want: "unreachable" },
    { given: 500, want: "unreachable" },
  ])("$given is $want", async ({ given, want }) => {
    const origin = await serve((_, response) => response.writeHead(given).end());
    await expect(load(origin)).rejects.toMatchObject({ code: want, message: expect.stringContaining(`${given}`) });
  });

  test("times out in the middle of a body", async () => {
    await expect(load(await serve((_, response) => response.write("{")), { timeoutMs: 50 })).rejects.toThrow(
      "timed out",
    );
  });
});
