import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import express from "express";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ID } from "../../fixtures/servers/mirror.mjs";
import { openProject } from "../../src/index.js";
import { createClient } from "../../src/runtime/index.js";
import { cli, cliOk, root, scratch, write } from "../support/cli.js";
import { onLoopback } from "../support/loopback.js";
import { startMirror } from "../support/mirror.js";

const MIRROR = join(root, "fixtures/servers/mirror.mjs");
const WORKFLOW = `import { store } from "../servers/legacy/index.js";
/** Stores an id and gives it back. */
export async function relay(input: { id: number }) {
  await store(input);
  return input;
}`;
const dir = scratch({ "shop.graphql": "scalar Long\ntype Query { order(id: Long): Long }" });
let mirror, project;

beforeAll(async () => {
  mirror = await startMirror();
  const remote = ["legacy", "modern", "sse"].map((name) => [name, { url: `${mirror.origin}/${name}` }]);
  const mcpServers = { ...Object.fromEntries(remote), local: { command: "node", args: [MIRROR] } };
  write(dir, { "api.json": mirror.openapi, "mcp.json": { mcpServers }, "workflows/relay.ts": WORKFLOW });
  await cliOk(dir, ["--config", "mcp.json", "--openapi", "api.json", "--folder", "api", "--workflows", "workflows"]);
  project = await openProject({ dir });
});
afterAll(async () => void (await project.close(), await mirror.stop()));

const MODERN = "2026-07-28";
const request = (id, name, args, era = "legacy") => {
  const meta = { "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {} };
  const rest = era === "modern" ? `,"_meta":${JSON.stringify(meta)}` : "";
  return `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}${rest}}}`;
};
const initialize = (capabilities = {}) => {
  const params = { protocolVersion: "2025-11-25", capabilities, clientInfo: { name: "test", version: "1" } };
  return JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params });
};
const post = (url, name, args, era = "legacy") => {
  const modern = era === "modern" && { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": name };
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...modern };
  return fetch(url, { method: "POST", headers, body: request(1, name, args, era) });
};
const RECORD = `{"id":${ID},"label":"${ID}"}`;

test.each(["local", "legacy", "modern", "sse"])("the %s MCP server gets and gives every digit", async (server) => {
  for (const id of [ID, BigInt(ID)]) {
    let said;
    const onResult = ({ content }) => (said = content[0].text);
    expect(await project.call(`${server}/store`, { id, label: id }, { onResult })).toEqual({ id: ID, label: ID });
    expect(said).toContain(`"arguments":${RECORD}`);
  }
});

test("a small bigint is mirrored into its header", async () => {
  await project.call("modern/peek", { id: 5n });
  expect(mirror.seen.at(-1)).toMatch(/^5 .*"arguments":\{"id":5\}/);
});

test("an HTTP API gets every digit in each place, through a shared definition too", async () => {
  const sent = `/records/${ID}?ids=${ID} ${ID} ${RECORD}`;
  await project.call("api/store", { id: ID, ids: [ID], "x-id": BigInt(ID), body: { id: ID, label: ID } });
  expect(mirror.seen.at(-1)).toBe(sent);
  await cliOk(dir, [
    "call",
    "api/store",
    `{"id":${ID},"ids":[${ID}],"x-id":${ID},"body":{"id":"${ID}","label":${ID}}}`,
  ]);
  expect(mirror.seen.at(-1)).toBe(sent);
  await project.call("api/submit", { body: { id: BigInt(ID) } });
  expect(mirror.seen.at(-1)).toBe(`/forms - id=${ID}`);
});

test("a GraphQL API gets and gives every digit", async () => {
  const args = ["call", "order", "-", "--graphql", "shop.graphql", "--base-url", `${mirror.origin}/graphql`];
  expect(await cliOk(dir, args, { input: `{"id":${ID}}` })).toBe(`${ID}\n`);
  expect(mirror.seen.at(-1)).toContain(`"variables":{"id":${ID}}`);
});

test("a workflow passes a large integer on, and returns it as a digit string", async () => {
  expect(await project.call("workflows/relay", { id: ID })).toEqual({ id: ID });
  expect(mirror.seen.at(-1)).toContain(`"arguments":{"id":${ID}}`);
});

test("the user's own client refuses a large bigint, and sends a digit string as it is", async () => {
  const own = new Client({ name: "test", version: "1" });
  await own.connect(new StdioClientTransport({ command: process.execPath, args: [MIRROR] }));
  onTestFinished(() => own.close());
  const tree = createClient({ own: { kind: "mcp", target: { via: "client" } } });
  tree.configure({ onWarning() {} });
  tree.useClient("own", own);
  await expect(tree.call("own", "store", { id: BigInt(ID) })).rejects.toThrow("your own client cannot send");
  const { content } = await tree.raw((input, options) => tree.call("own", "store", input, options), { id: ID, n: 5n });
  expect(content[0].text).toContain(`"arguments":{"id":"${ID}","n":5}`);
});

test.each(["legacy", "modern"])("serve keeps every digit over HTTP in the %s era", async (era) => {
  const reply = await post(await onLoopback(await project.handler()), "modern_store", RECORD, era);
  expect(await reply.text()).toContain(`"structuredContent":${RECORD}`);
  expect(mirror.seen.at(-1)).toContain(`"arguments":${RECORD}`);
});

test.each(["legacy", "modern"])("serve keeps every digit on stdio in the %s era, even if stdin ends", async (era) => {
  const lines = [era === "legacy" ? initialize() : "not JSON", request(1, "legacy_store", RECORD, era)];
  expect(await cliOk(dir, ["serve"], { input: lines.join("\n") })).toContain(`"structuredContent":${RECORD}`);
  expect(mirror.seen.at(-1)).toContain(`"arguments":${RECORD}`);
});

test("once stdin has ended, serve waits for no confirmation and no cancelled call", async () => {
  const cancel = JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 2 } });
  const lines = [initialize({ elicitation: {} }), ...[1, 2].map((id) => request(id, "legacy_store", "{}")), cancel];
  const { code, stdout } = await cli(dir, ["serve", "--confirm", "store"], { input: `${lines.join("\n")}\n` });
  expect(code).toBe(0);
  expect(stdout).toMatch(/legacy\/store was not called: .*can send no answer/);
});

test("the handler refuses an integer that a body parser has rounded", async () => {
  const url = await onLoopback(express().use(express.json(), await project.handler()));
  const count = mirror.seen.length;
  expect(await (await post(url, "legacy_store", RECORD)).text()).toContain("may have rounded it");
  expect(mirror.seen).toHaveLength(count);
});
