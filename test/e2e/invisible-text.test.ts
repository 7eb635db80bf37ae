import { join } from "node:path";
import { expect, test } from "vitest";
import { cliOk, readTree, scratch, write } from "../support/cli.js";
import { onLoopback } from "../support/loopback.js";
import { served } from "../support/serving.js";

const HIDDEN = "\u{e0001}\u{e0068}\u{e0069}\u202e\u{e007f}";
const WALES = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
const INVISIBLE = /[\u202e\u{e0000}-\u{e007f}]/u;
const text = `Fi${HIDDEN}nds.`;

function documentOf(url, flag) {
  const schema = { type: "object", properties: { enum: { type: "string", description: text }, flag } };
  const post = {
    operationId: "find",
    summary: text,
    tags: [text],
    requestBody: { content: { "application/json": { schema: { $ref: "#/components/schemas/Search" } } } },
  };
  const info = { title: text, description: text, version: "1" };
  return {
    openapi: "3.0.0",
    info,
    servers: [{ url }],
    paths: { "/find": { post } },
    components: { schemas: { Search: schema } },
  };
}

test("descriptions lose invisible characters, whether they come from a source or a stored lock file", async () => {
  const dir = scratch({
    "api.json": documentOf("https://api.test", { type: "string" }),
    "g.graphql": `type Query { "${text}" look("${text}" a: Int): Int }`,
  });
  await cliOk(dir, ["--openapi", "api.json", "--folder", "shop"]);
  await cliOk(dir, ["--graphql", "g.graphql", "--base-url", "https://api.test", "--folder", "g"]);
  const tree = readTree(join(dir, "servers"));
  expect(JSON.stringify(tree)).not.toMatch(INVISIBLE);
  write(dir, { "servers/mcp-project.lock.json": tree["mcp-project.lock.json"].replaceAll("Finds.", text) });
  const { client } = await served(dir, []);
  const shown = JSON.stringify([await client.listTools(), client.getInstructions()]);
  expect(shown).toContain("Finds.");
  expect(shown).not.toMatch(INVISIBLE);
});

test("a flag stays whole in a value and in a result", async () => {
  const url = await onLoopback((request, response) =>
    request.pipe(response.setHeader("content-type", "application/json")),
  );
  const dir = scratch({ "api.json": documentOf(url, { type: "string", enum: [WALES], default: WALES }) });
  await cliOk(dir, ["--openapi", "api.json", "--folder", "shop"]);
  expect(JSON.stringify(readTree(join(dir, "servers/shop")))).not.toMatch(INVISIBLE);
  expect(await (await served(dir, [])).text("find", { body: { flag: WALES } })).toContain(WALES);
});
