import { expect, onTestFinished, test } from "vitest";
import { cli, readTree, scratch } from "../support/cli.js";
import { onLoopback } from "../support/loopback.js";
import { FROM_FILE, mcpTool } from "../support/models.js";
import { startEverything } from "../support/real-servers.js";
import { join as joinServer, serveHttp } from "../support/serving.js";

const MARK = "Zq7Planted";
const secret = (place) => `${MARK}4${place}X9k2`;

test("a secret in each place that takes one is in no file and no output of any command", async () => {
  const everything = await startEverything("http");
  onTestFinished(everything.stop);
  // The worst an API can do: refuse, and repeat all that it was sent.
  const origin = await onLoopback((request, response) =>
    response.writeHead(401).end(JSON.stringify([request.url, request.headers])),
  );
  const inputs = {
    "shop.json": { tools: [mcpTool("stock", { description: `Uses ${secret("env")} and ${secret("file")}.` })] },
    "local.json": {
      tools: [mcpTool("echoes", { description: `Uses ${secret("assignment")} and ${secret("word")}.` })],
    },
    "dead.json": { dies: `Bad token ${secret("flag")}` },
    "host.json": {
      mcpServers: {
        shop: {
          command: "node",
          args: [FROM_FILE, "shop.json"],
          env: { API_KEY: secret("env") },
          envFile: "local.env",
        },
        dead: { command: "node", args: [FROM_FILE, "dead.json", "--token", secret("flag")] },
      },
    },
    "task.ts": 'import { listPets } from "./servers/pets/index.js";\nawait listPets();',
    "flows/count.ts":
      'import { listPets } from "../servers/pets/index.js";\n/** Counts. */\nexport const count = () => listPets();',
    "work/package.json": {
      scripts: { deploy: `API_TOKEN=${secret("script")} deploy --password ${secret("argument")}` },
    },
    "app/main.js": 'require("express")().get("/orders", (req, res) => res.end());',
    "local.env": `DB_PASSWORD=${secret("file")}`,
    "schema.graphql": "type Query { me: String }",
    "api.json": {
      openapi: "3.1.0",
      info: { title: "Pets", version: "1" },
      security: [{ key: [] }],
      components: { securitySchemes: { key: { type: "apiKey", in: "query", name: "key" } } },
      paths: { "/pets": { get: { operationId: "listPets", responses: { 200: { description: "Pets" } } } } },
    },
  };
  const [dir, home] = [scratch(inputs), scratch()];
  const env = {
    MCP_PROJECT_HOME: home,
    MCP_PROJECT_CACHE: home,
    PETS_KEY: secret("query"),
    PETS_X_SESSION: secret("header"),
    GRAPH_AUTHORIZATION: `Bearer ${secret("bearer")}`,
    HOSTED_API_KEY: secret("url"),
    HOSTED_PASSWORD: secret("password"),
    LOCAL_DB_PASS: secret("assignment"),
    LOCAL_TOKEN: secret("word"),
    APP_X_KEY: secret("routes"),
    MCP_PROJECT_TOKEN: secret("serving"),

    ANTHROPIC_API_KEY: secret("model"),
    ANTHROPIC_BASE_URL: origin,
  };
  const runs = [
    [
      "--url",
      `${everything.url.replace("//", `//ada:${env.HOSTED_PASSWORD}@`)}?api_key=${env.HOSTED_API_KEY}`,
      "--folder",
      "hosted",
    ],
    ["--openapi", "api.json", "--base-url", origin, "-H", `X-Session: ${env.PETS_X_SESSION}`, "--folder", "pets"],
    [
      "--graphql",
      "schema.graphql",
      "--base-url",
      origin,
      "-H",
      `Authorization: ${env.GRAPH_AUTHORIZATION}`,
      "--folder",
      "graph",
    ],
    ["--graphql", `${origin}/?token=${secret("introspection")}`, "--folder", "refused"],
    ["--openapi", `${origin}/api.json?token=${secret("document")}`, "--folder", "refused"],
    ["--url", `${origin}/mcp`, "-H", `X-Key: ${secret("refused")}`, "--folder", "refused"],
    ["--config", "host.json"],
    [
      "--stdio",
      `DB_PASS=${env.LOCAL_DB_PASS} node "${FROM_FILE}" local.json --token ${env.LOCAL_TOKEN}`,
      "--folder",
      "local",
    ],
    ["--routes", "app", "--folder", "app", "--base-url", origin, "-H", `X-Key: ${env.APP_X_KEY}`],
    ["login", `${origin}/mcp?token=${secret("login")}`, "--no-browser"],
    ["logout", `${origin}/mcp?token=${secret("login")}`],
    ...[
      "--commands work",
      "--workflows flows",
      "--check",
      "inspect --json",
      "inspect stock",
      "search stock",
      "suggest stock",
      "analyze --html cost.html",
      "diff",
      "doctor",
      "call listPets",
      "call me",
      "call stock --learn",
      "call listPets --raw",
      "call getOrders",
      "call count",
      "run task.ts --learn",
      "run task.ts --sandbox --audit audit.jsonl",
      "forget --all",
      "inspect run:deploy",
      "plan stock",
      "register gemini",
      "export out --no-verify",
      "export small --include listPets --no-verify",
      "verify small",
    ].map((line) => line.split(" ")),
  ];
  for (const args of runs) {
    const { code, stdout, stderr } = await cli(dir, [...args, "--verbose"], { env });
    expect(stdout + stderr, args.join(" ")).not.toContain(MARK);
    expect(code, `${args.join(" ")}: ${stderr}`).not.toBe(2);
  }
  for (const [mode, tool, input] of [
    ["tools", "listPets", {}],
    ["code", "execute", { code: "await servers.pets.listPets()" }],
  ]) {
    const { url, child, exited, said } = await serveHttp(
      dir,
      ["--mode", mode, "--audit", "audit.jsonl", "--verbose"],
      env,
    );

    const { client, text } = await joinServer(url, { token: env.MCP_PROJECT_TOKEN });
    const answer = await text(tool, input);
    expect(answer).toContain("401");
    expect(answer + JSON.stringify(await client.listTools())).not.toContain(MARK);
    child.kill();
    await exited;
    expect(said()).not.toContain(MARK);
  }
  const written = Object.entries({ ...readTree(dir), ...readTree(home) }).filter(([path]) => !(path in inputs));
  expect(written.map(([path]) => path)).toEqual(
    expect.arrayContaining(["servers/hosted/echo.ts", "servers/shop/stock.ts", "out/src/tools/pets/index.ts"]),
  );
  expect(written.filter(([, text]) => text.includes(MARK)).map(([path]) => path)).toEqual([]);
}, 600_000);
