import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Project } from "ts-morph";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ODD_RESULT, ODD_TOOLS } from "../../../fixtures/servers/quirky-protocol.mjs";
import { mcpSessionOf } from "../../../src/runtime/transports/mcp/own-client.js";
import { failureOf, fixture, textOf } from "./support.js";

async function connect(Client, Transport, args, options?) {
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(new Transport({ command: process.execPath, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const warn = vi.fn();
  return { client, warn, session: mcpSessionOf(client, { name: "shop", warn }) };
}

describe.each([
  { sdk: "v1", Client: ClientV1, Transport: StdioV1 },
  { sdk: "v2", Client: ClientV2, Transport: StdioV2 },
])("a client of SDK $sdk", ({ Client, Transport }) => {
  const quirky = (...quirks) => connect(Client, Transport, [fixture("quirky-stdio.mjs"), ...quirks]);

  test("lists every page, and stays open", async () => {
    const { session } = await quirky("paged");
    expect(session).toMatchObject({ era: "legacy", serverInfo: { name: "quirky" } });
    await session.close();
    expect(await session.listTools()).toHaveLength(100);
  });

  test("passes on odd tools and results, and warns once of rounding", async () => {
    const { session, warn } = await quirky("odd-tools");
    expect(await session.listTools()).toEqual(ODD_TOOLS);
    expect(await session.callTool("odd", {})).toEqual(ODD_RESULT);
    await session.callTool("ledger", {});
    await session.callTool("ledger", {});
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("rounded"));
  });

  test("tells the server's error from a time-out and a lost connection", async () => {
    const { session } = await quirky();
    const refusal = await failureOf(session.callTool("refuse", { words: "no" }));
    expect(refusal).toMatchObject({ name: "RpcError", code: -32602, message: "no", data: { words: "no" } });
    expect((await failureOf(session.callTool("hang", {}, { idleTimeoutMs: 50 }))).code).toBe("timeout");
    expect((await failureOf(session.callTool("crash", {}))).code).toBe("call-failed");
    expect((await failureOf(session.listTools())).code).toBe("unreachable");
  });
});

test("a client in the modern era lists and calls", async () => {
  const negotiation = { versionNegotiation: { mode: "auto" } };
  const { session } = await connect(ClientV2, StdioV2, [fixture("sdk-v2.mjs"), "modern-only"], negotiation);
  expect(session.era).toBe("modern");
  expect(await session.listTools()).toMatchObject([{ name: "forecast" }]);
  expect(await textOf(session.callTool("forecast", { region: "Bergen" }))).toBe("Rain in Bergen");
});

test("both SDKs' clients are an McpClient without a cast, and a plain object is not", () => {
  const project = new Project({ tsConfigFilePath: "tsconfig.json", skipAddingFilesFromTsConfig: true });
  const source = project.createSourceFile(
    "src/assignable.ts",
    `import type { Client as V1 } from "@modelcontextprotocol/sdk/client/index.js";
    import type { Client as V2 } from "@modelcontextprotocol/client";
    import type { McpClient } from "./runtime/transports/mcp/own-client.js";
    export const both = (v1: V1, v2: V2): McpClient[] => [v1, v2];
    // @ts-expect-error
    export const neither: McpClient = { command: "npx" };`,
  );
  expect(source.getPreEmitDiagnostics().map((diagnostic) => diagnostic.getMessageText())).toEqual([]);
});
