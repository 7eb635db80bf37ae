import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { emitServerCode } from "../../../src/emit/code/server-code.js";
import { nameTools } from "../../../src/model/names.js";
import { DEFAULT_OUTPUT } from "../../../src/model/output.js";
import { describeApi } from "../../../src/sources/openapi/tools/describe-api.js";
import { compile } from "../../support/compile.js";

function read(root, options = {}, url = undefined) {
  const warnings = [];
  const document = { root: { servers: [{ url: "https://api.test" }], ...root }, version: "3.0", file: "api.json", url };
  const server = describeApi([document], { name: "shop", warn: (message) => warnings.push(message), ...options });
  return { ...server, tools: nameTools(server.tools), warnings };
}
const json = (schema) => ({ content: { "application/json": { schema } } });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required = []) => ({ type: "object", properties, required });
const post = (operationId, request, response = request) => ({
  post: { operationId, requestBody: { required: true, ...json(request) }, responses: { 200: json(response) } },
});
const one = (operation, rest = {}) => read({ paths: { "/a": { post: operation } }, ...rest }).tools[0];

/** Compiles the tree with a script whose lines under `@ts-expect-error` must fail. */
async function faults(server, script) {
  const files = await emitServerCode(server, { ...DEFAULT_OUTPUT, clientImport: "../stub.js" }, () => {});
  files.set("stub.ts", "export declare function callMCPTool<T>(name: string, input: unknown): Promise<T>;");
  files.set("script.ts", `import * as api from "./shop/index.js";\nvoid api;\n${script}`);
  return compile(files, "7", { lib: ["es2022", "dom"] }).map(({ text }) => text);
}

describe("types", () => {
  test("nullable, read-only, write-only and discriminators decide what compiles", async () => {
    const server = read({
      paths: {
        "/teams": post("addTeam", ref("Team")),
        "/pets": post("addPet", {
          oneOf: [ref("Cat"), ref("Dog")],
          discriminator: { propertyName: "kind", mapping: { cat: "#/components/schemas/Cat" } },
        }),
      },
      components: {
        schemas: {
          Member: object({ id: { type: "string", readOnly: true }, pin: { type: "string", writeOnly: true } }, [
            "id",
            "pin",
          ]),
          Team: object(
            {
              members: { type: "array", items: ref("Member") },
              level: { type: "string", enum: ["low", "high"], nullable: true },
              size: { type: "integer", nullable: false },
              parent: { allOf: [ref("Team")], nullable: true },
            },
            ["members"],
          ),
          Pet: object({ kind: { type: "string" } }, ["kind"]),
          Cat: { allOf: [ref("Pet"), object({ lives: { type: "integer" } }, ["lives"])] },
          Dog: { allOf: [ref("Pet"), object({ tricks: { type: "integer" } }, ["tricks"])] },
        },
      },
    });
    const script = `
      const team = await api.addTeam({ body: { members: [{ pin: "1" }], level: null, parent: null } });
      team.members[0]!.id.length;
      // @ts-expect-error
      team.members[0]!.pin;
      // @ts-expect-error
      api.addTeam({ body: { members: [{ pin: "1", id: "mine" }] } });
      // @ts-expect-error
      api.addTeam({ body: { members: [], size: null } });
      const pet = await api.addPet({ body: { kind: "Dog", tricks: 2 } });
      if (pet.kind === "cat") pet.lives.toFixed();
      // @ts-expect-error
      api.addPet({ body: { kind: "cat", tricks: 2 } });`;
    expect(await faults(server, script)).toEqual([]);
  });

  test("a cycle that many operations share is one definition under its own name", () => {
    const paths = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`/s${i}`, post(`s${i}`, ref("Shelf"))]));
    const schemas = {
      Shelf: object({ books: { type: "array", items: ref("Book") } }),
      Book: object({ shelf: ref("Shelf") }),
    };
    expect(Object.keys(read({ paths, components: { schemas } }).definitions)).toEqual(["Book", "Shelf"]);
  });

  test("a flaw costs its own operation's type and nothing else", async () => {
    let deep = { type: "string" };
    for (let i = 0; i < 200; i++) deep = object({ next: deep });
    const server = read({
      paths: {
        "/gone": post("gone", ref("Gone")),
        "/deep": post("deep", deep),
        "/odd": { get: "nonsense" },
        "/sound": post("sound", object({ n: { type: "integer" } })),
      },
    });
    expect(server.warnings.join("\n")).toMatch(/skipped GET \/odd[^]*schemas\/Gone/);
    const script = `api.gone({ body: 1 });\n// @ts-expect-error\napi.sound({ body: { n: "1" } });`;
    expect(await faults(server, script)).toEqual([]);
  });

  test("any JSON in an operation gives a tool or a reason, and code that compiles", async () => {
    const keys =
      "parameters requestBody responses content schema $ref in name type properties items allOf oneOf 200 security servers url enum nullable required discriminator application/json".split(
        " ",
      );
    const leaf = fc.constantFrom(null, true, 1, "", "query", "path", "object", "array", "#", "#/paths");
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 6 }, leaf, fc.array(tie("value"), { maxLength: 2 }), tie("map"), tie("map")),
      map: fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 4 }),
    }));
    const samples = fc.sample(value, { seed: 3, numRuns: 300 });
    const paths = Object.fromEntries(
      samples.map((sample, i) => [`/p${i}`, i % 2 ? { post: sample } : post(`p${i}`, sample)]),
    );
    const server = read({ paths });
    expect(server.tools.length + server.warnings.filter((text) => text.includes("skipped")).length).toBe(300);
    expect(await faults(server, "")).toEqual([]);
  });
});

describe("arguments", () => {
  test("a clash is settled by place, and the operation's parameter wins over the path's", () => {
    const parameter = (name, place, type = "string") => ({ name, in: place, schema: { type } });
    const [tool] = read({
      paths: {
        "/tags/{name}": {
          parameters: [parameter("name", "path"), parameter("page", "query")],
          put: {
            parameters: [
              parameter("name", "query"),
              parameter("body", "header"),
              parameter("page", "query", "integer"),
            ],
            requestBody: json({}),
          },
        },
      },
    }).tools;
    expect(Object.keys(tool.input.properties)).toEqual(["body", "header_body", "name", "page", "query_name"]);
    expect(tool.input.properties.page).toEqual({ type: "integer" });
    expect(tool.input.required).toEqual(["name"]);
  });

  test.each([
    { given: ["application/xml", "application/json"], want: "application/json" },
    { given: ["text/plain", "application/merge-patch+json"], want: "application/merge-patch+json" },
    { given: ["application/json", "multipart/form-data"], want: "multipart/form-data" },
    { given: ["image/*"], want: "application/octet-stream" },
  ])("of $given the body is $want", ({ given, want }) => {
    const schema = object({ file: { type: "string", format: "binary" } });
    const content = Object.fromEntries(given.map((type) => [type, { schema }]));
    expect(one({ requestBody: { content } }).binding.body.mediaType).toBe(want);
  });

  test("credentials leave the arguments, and a user id only beside a token", () => {
    const headers = (...names) => ({ get: { parameters: names.map((name) => ({ name, in: "header" })) } });
    const paths = { "/a": headers("X-Auth-Token", "X-User-Id", "X-Tenant"), "/b": headers("X-User-Id") };
    const server = read({ paths }, { credentials: ["x-tenant", "nowhere"] });
    expect(server.tools.map(({ input }) => Object.keys(input.properties))).toEqual([[], ["X-User-Id"]]);
    expect(server.variables.map(({ name }) => name)).toEqual([
      "SHOP_X_AUTH_TOKEN",
      "SHOP_X_TENANT",
      "SHOP_X_USER_ID",
      "SHOP_BASE_URL",
    ]);
    expect(server.warnings).toEqual([expect.stringContaining('"nowhere" matches no')]);
  });

  test("security is per operation", () => {
    const securitySchemes = { app: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token" } } } };
    const server = read({
      security: [{ app: ["read"] }],
      components: { securitySchemes },
      paths: { "/a": { get: {} }, "/open": { get: { security: [] } } },
    });
    expect(server.tools.map(({ binding }) => binding.security)).toEqual([[{ app: ["read"] }], undefined]);
    expect(server.connection.auth.app).toEqual({
      type: "client-credentials",
      variable: "SHOP_APP",
      tokenUrl: "https://api.test/token",
    });
  });
});

test("servers take their defaults, resolve against the document, and give way to the flag", () => {
  const root = {
    servers: [{ url: "/svc/{v}", variables: { v: { default: "2" } } }],
    paths: { "/a": { get: {} }, "/b": { get: { servers: [{ url: "/files" }] } } },
  };
  const urls = (server) => [server.connection.baseUrl, ...server.tools.map(({ binding }) => binding.baseUrl)];
  expect(urls(read(root, {}, "https://h.test/docs/api.json"))).toEqual([
    "https://h.test/svc/2",
    undefined,
    "https://h.test/files",
  ]);
  expect(urls(read(root, { baseUrl: "https://mine.test" }))).toEqual(["https://mine.test", undefined, undefined]);
  expect(read(root).warnings).toEqual([expect.stringContaining("--base-url https://HOST/svc/2")]);
});

describe("names", () => {
  test.each([
    { route: "post /api/v1/chat.sendMessage", id: "post-api-v1-chat-sendMessage", want: "chatSendMessage" },
    { route: "get /pets/{id}", want: "getPetsById" },
    { route: "post /jobs/{id}:pause", want: "jobsPause" },
    { route: "get /flows/{id}", id: "read_flow_flows__id__get", want: "readFlow" },
    { route: "get /repos", id: "repos/list-for-user", want: "reposListForUser" },
  ])("$route is $want", ({ route, id, want }) => {
    const [method, path] = route.split(" ");
    const [tool] = read({ paths: { [path]: { [method]: { operationId: id } } } }).tools;
    expect(tool).toMatchObject({ function: want, binding: { method: method.toUpperCase(), path } });
  });

  test("an id that is repeated, or spelled like another's route, loses no operation", () => {
    const get = (operationId) => ({ get: { operationId } });
    const { tools } = read({ paths: { "/a": get("find"), "/b": get("find"), "/c": get("GET /a") } });
    expect(tools.map(({ name }) => name)).toEqual(["GET /a", "GET /b", "GET /c"]);
  });
});

test("a text type that is declared besides JSON is stored, so that such a response is not parsed", () => {
  const content = { "application/json": {}, "application/xml": {}, "text/plain": {} };
  expect(one({ responses: { 200: { content } } }).binding).toMatchObject({
    accept: "application/json",
    otherTypes: ["text/plain"],
  });
});
