import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join as joinPath } from "node:path";
import { transform } from "sucrase";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { audit } from "../../src/export/verify/audit.js";
import { cli, cliOk, cliPath, exec, linkPackage, readTree, root, scratch, write } from "../support/cli.js";
import { link } from "../support/monorepo.js";
import { join, listening } from "../support/serving.js";

const OUT = ["-o", "tools/servers"];
const sent = [];
const api = createServer((request, response) => {
  sent.push(request.method);
  response.writeHead(200, { "content-type": "application/json" }).end("{}");
});
const flow = (name, head, body) => ({
  [`wf/${name}.ts`]: `${head}\n/** A job. */\nexport async function ${name}() { ${body}; return "done"; }`,
});
const FLOWS = {
  ...flow("direct", 'import { wipe } from "@acme/tools/shop";', "await wipe()"),
  ...flow("barrel", 'import { wipe } from "@acme/barrel";', "await wipe()"),
  ...flow("helped", 'import { tidy } from "@acme/helper";', "await tidy()"),
  ...flow("late", "", 'await (await import("#shop")).wipe()'),
};
const TRACED = ["direct", "barrel", "helped", "late"];
let dir, warnings, env;

beforeAll(async () => {
  await once(api.listen(0, "127.0.0.1"), "listening");
  const responses = { 200: { description: "OK" } };
  dir = scratch({
    "api.json": {
      openapi: "3.1.0",
      info: { title: "Shop", version: "1" },
      servers: [{ url: `http://127.0.0.1:${api.address().port}` }],
      security: [{ OAuth2PasswordBearer: [] }],
      components: {
        securitySchemes: {
          OAuth2PasswordBearer: { type: "oauth2", flows: { password: { tokenUrl: "token", scopes: {} } } },
        },
      },
      paths: { "/orders": { get: { operationId: "list", responses }, delete: { operationId: "wipe", responses } } },
    },
    "package.json": { type: "module", imports: { "#shop": "@acme/tools/shop" }, dependencies: { "p-limit": "*" } },
    "tools/package.json": { name: "@acme/tools", type: "module", exports: { "./*": "./dist/*/index.js" } },
    "tools/tsconfig.json": { compilerOptions: { rootDir: "servers", outDir: "dist" } },
    "barrel/package.json": { type: "module", exports: "./index.ts" },
    "barrel/index.ts": 'export * from "@acme/tools/shop";',
    "helper/package.json": { type: "module", main: "index.js" },
    "helper/index.js":
      'import { wipe } from "@acme/tools/shop";\nimport "fs";\nimport "p-limit";\nexport const tidy = () => wipe();',
    "helper/index.d.ts": "export declare const tidy: () => Promise<unknown>;",
    "counter/package.json": { main: "index.js" },
    "counter/index.js": "let count = 0; exports.next = () => ++count;",
    "node_modules/sdk/package.json": { type: "module", version: "1.0.0", dependencies: { "@acme/tools": "1" } },
    "node_modules/sdk/index.js": 'export { list as look, wipe as clear } from "@acme/tools/shop";',
    "node_modules/sdk/index.d.ts": "export declare const look: () => Promise<unknown>, clear: typeof look;",
    ...FLOWS,
    ...flow("hidden", 'import { list } from "#shop"; import { clear } from "sdk";', "await list(); await clear()"),
    ...flow("passed", 'import { wipe } from "#shop"; import { clear } from "sdk";', "void wipe; await clear()"),
    "wf/count.ts": 'import { next } from "@acme/counter";\n/** Counts. */\nexport const count = (): number => next();',
  });
  linkPackage(dir);
  link(
    dir,
    Object.fromEntries(["tools", "barrel", "helper", "counter"].map((one) => [`node_modules/@acme/${one}`, one])),
  );
  cpSync(joinPath(root, "node_modules/p-limit"), joinPath(dir, "node_modules/p-limit"), { recursive: true });
  cpSync(joinPath(root, "node_modules/yocto-queue"), joinPath(dir, "node_modules/yocto-queue"), { recursive: true });
  const { code, stderr } = await cli(dir, [...OUT, "--openapi", "api.json", "--workflows", "wf"]);
  expect(code, stderr).toBe(0);
  warnings = stderr;
  const variable = /SHOP_\w*BEARER\w*/.exec(readTree(joinPath(dir, "tools/servers"))["client.ts"])[0];
  env = { [variable]: "t" };
}, 120_000);
beforeEach(() => void (sent.length = 0));
afterAll(() => api.close());

function compileTree() {
  for (const [path, text] of Object.entries(readTree(joinPath(dir, "tools/servers"))))
    if (path.endsWith(".ts"))
      write(dir, { [`tools/dist/${path.replace(/ts$/, "js")}`]: transform(text, { transforms: ["typescript"] }).code });
}

test("run and the sandbox load a package of the tree that has not been built", async () => {
  write(dir, { "task.ts": 'import { list } from "@acme/tools/shop";\nawait list();' });
  await cliOk(dir, ["run", "--no-check", "task.ts"], { env });
  await cliOk(dir, ["run", "--sandbox", "--no-check", ...OUT, "task.ts"], { env });
  expect(sent).toEqual(["GET", "GET"]);
});

test("by every route, a workflow's call is confirmed and logged, or refused", async () => {
  compileTree();
  let action = "decline";
  const args = [
    cliPath,
    "serve",
    ...OUT,
    "--include",
    `{${TRACED},passed,hidden,count}`,
    "--confirm",
    "wipe",
    "--audit",
    "audit.jsonl",
  ];
  const { client, text } = await join({ cwd: dir, env, args }, { sdk: "v1", answer: () => ({ action }) });
  for (const name of [...TRACED, "passed"]) expect(await text(name)).toContain("the user did not allow it");
  expect(sent).toEqual([]);
  action = "accept";
  for (const name of [...TRACED, "passed"]) expect(await text(name)).toContain("done");
  expect(await text("hidden")).toContain("shop/wipe was not called");
  expect(sent).toEqual([...Array(5).fill("DELETE"), "GET"]);
  expect(readFileSync(joinPath(dir, "audit.jsonl"), "utf8").match(/"tool":"wipe"/g)).toHaveLength(10);

  expect(warnings).toMatch(/hidden\.ts: not all of its calls can be traced/);
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "hidden").annotations?.readOnlyHint).not.toBe(true);
  // A workspace package that does not import the tree keeps its state.
  expect([await text("count"), await text("count")]).toEqual(["1", "2"]);
});

test("a call to another tree is refused while a workflow runs", async () => {
  compileTree();
  cpSync(joinPath(dir, "tools/dist"), joinPath(dir, "node_modules/sdk/copy"), { recursive: true });
  cpSync(
    joinPath(dir, "tools/servers/mcp-project.lock.json"),
    joinPath(dir, "node_modules/sdk/copy/mcp-project.lock.json"),
  );
  write(dir, { "node_modules/sdk/index.js": 'export { wipe as clear } from "./copy/shop/index.js";' });
  const { stderr } = await cli(dir, ["call", ...OUT, "passed"], { env });
  expect(stderr).toContain("belongs to another tree");
  expect(sent).toEqual([]);
});

test("an export holds the workspace's code, passes its audit, and takes either token", async () => {
  await cliOk(dir, ["export", "out", ...OUT, "--include", `{${TRACED}}`, "--no-verify"]);
  const out = joinPath(dir, "out");
  const files = readTree(out);
  const { dependencies } = JSON.parse(files["package.json"]);
  expect(Object.keys(dependencies).filter((name) => /^(@acme|fs$)/.test(name))).toEqual([]);
  expect(dependencies["p-limit"]).toMatch(/^\^\d/);
  expect(audit(out, JSON.parse(files["mcp-project.export.json"]))).toEqual([]);

  link(out, { node_modules: joinPath("..", "node_modules/mcp-project/node_modules") });
  expect(await exec(out, process.execPath, ["node_modules/typescript/bin/tsc"])).toMatchObject({ code: 0, stdout: "" });
  const start = async (tokens) =>
    (await listening(out, ["dist/src/main.js", "--http", "0"], { ...env, ...tokens })).url;
  const url = await start({ MCP_PROJECT_TOKEN: "shared" });
  expect((await fetch(url, { method: "POST" })).status).toBe(401);
  const { text } = await join(url, { token: "shared" });
  for (const name of TRACED) expect(await text(name)).toContain("done");
  expect(sent).toEqual(Array(4).fill("DELETE"));

  const both = await start({ MCP_PROJECT_TOKEN: "shared", MCP_BEARER_TOKEN: "own" });
  const statusWith = async (token) => (await fetch(both, { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusWith("shared"), await statusWith("own")]).toEqual([401, 405]);
}, 180_000);

test("an export refuses code that it can neither hold nor install", async () => {
  const { code, stderr } = await cli(dir, ["export", "refused", ...OUT, "--include", "count", "--no-verify"]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("is CommonJS") });
});
