import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { isDisabled, parseEntry } from "../../src/hosts/config-entry.js";
import { readConfigFile } from "../../src/hosts/config-file.js";

const folder = mkdtempSync(join(tmpdir(), "config-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, "mcp.json"), content);
  return readConfigFile(join(folder, "mcp.json"));
}

test.each([
  '{"mcpServers":{"a":{"command":"srv"}}}',
  '\ufeff{\r\n// ours\r\n"servers":{"a":{"command":"srv",},/* end */},\r\n}',
  '{"$schema":"x","a":{"command":"srv"}}',
  '{"MCPServers":{"//":"a note","a":{"command":"srv"}},"servers":{"a":{"command":"srv"}}}',
])("reads %j", (given) => {
  expect([...read(given).entries]).toEqual([["a", { command: "srv" }]]);
});

test.each([
  { given: '{\r\n  "a": { "url": "hidden" "b": 1 }\r\n}', want: "line 2, column 26: comma expected" },
  { given: '{"a":{"command":"C:\\hidden"}}', want: "each backslash" },
  { given: Buffer.from('{"é":{"url":"hidden"}}', "latin1"), want: "Save it as UTF-8" },
  { given: "", want: "lists no MCP servers" },
  { given: '{"mcpServers":{}}', want: "lists no MCP servers" },
  { given: '{"name":"x","scripts":{"test":"hidden"}}', want: "lists no MCP servers" },
  { given: '{"servers":["hidden"]}', want: "must be an object" },
  { given: '{"servers":{"a":{"url":"x"}},"mcpServers":{"a":{"url":"hidden"}}}', want: "two different servers" },
  { given: "[".repeat(100_000), want: "128 levels" },
])("refuses a file with: $want", ({ given, want }) => {
  expect(() => read(given)).toThrow(want);
  expect(() => read(given)).not.toThrow("hidden");
});

test.each([
  { given: { type: "Streamable-HTTP" }, want: "http" },
  { given: { transport: "streamable_http" }, want: "http" },
  { given: { Type: "SSE", command: "unused" }, want: "sse" },
  { given: { type: null }, want: undefined },
])("reads the transport of $given", ({ given, want }) => {
  expect(parseEntry({ URL: "u", ...given }, "it")).toEqual({
    target: { via: "url", url: "u", headers: {} },
    transport: want,
  });
});

test("never splits a command, and takes numbers for text", () => {
  expect(parseEntry({ command: "/opt/My App/srv", args: [1], env: { A: true, B: null } }, "it").target).toEqual({
    via: "stdio",
    command: "/opt/My App/srv",
    args: ["1"],
    cwd: ".",
    env: { A: "true" },
  });
});

test.each([
  { given: "hidden", want: 'no "command" or "url"' },
  { given: { type: "http", command: "srv" }, want: 'no "url"' },
  { given: { type: "pigeon", url: "hidden" }, want: 'unknown type "pigeon"' },
  { given: { command: "srv", url: "hidden" }, want: "both" },
  { given: { command: "srv", args: "hidden" }, want: "not a list" },
  { given: { command: "srv", env: ["A=hidden"] }, want: "not an object" },
])("refuses an entry with: $want", ({ given, want }) => {
  expect(() => parseEntry(given, "it")).toThrow(want);
  expect(() => parseEntry(given, "it")).not.toThrow("hidden");
});

test("knows a disabled entry", () => {
  const given = [{ disabled: true }, { Disabled: "True" }, { enabled: false }, { disabled: false }, {}];
  expect(given.map(isDisabled)).toEqual([true, true, true, false, false]);
});
