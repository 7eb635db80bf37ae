import { expect, test } from "vitest";
import { formatLock } from "../../src/model/lock.js";
import { skimLock } from "../../src/model/lock-skim.js";
import { DEFAULT_OUTPUT } from "../../src/model/output.js";
import { serverOf } from "../support/models.js";

const decoy = { name: "decoy", input: { name: "x", function: "listAll", description: '\n      "tools": [' } };
const servers = [
  serverOf("empty", []),
  serverOf("one", ["list_all", decoy, "查询"], { definitions: { A: { type: "string" } } }),
  serverOf("two", ["list_all"], { definitions: {} }),
];
const text = formatLock({ options: DEFAULT_OUTPUT, sources: [], servers, files: ["client.ts"] });
const skim = (given) => skimLock(Buffer.from(given), "lock");

test.each([
  ["as written", text],
  ["with a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["reformatted", JSON.stringify(JSON.parse(text), null, 2)],
  ["minified", JSON.stringify(JSON.parse(text))],
])("finds a tool by either name in a lock file %s", (_, given) => {
  const lock = skim(given);
  expect(lock.servers.map(({ name, tools }) => [name, tools])).toEqual(servers.map(({ name }) => [name, []]));
  expect(lock.definitionsOf("one")).toEqual({ A: { type: "string" } });
  for (const { name, tools } of servers) {
    for (const tool of tools)
      expect([tool.name, tool.function].map((key) => lock.toolsNamed(name, key))).toEqual([[tool], [tool]]);
  }
  expect([lock.toolsNamed("two", "decoy"), lock.toolsNamed("none", "decoy")]).toEqual([[], []]);
});

test("does not parse the other tools, and names a conflict among them", () => {
  const damaged = skim(text.replace('"name":"x","function":"listAll"', "oops"));
  expect(damaged.toolsNamed("one", "listAll")).toHaveLength(1);
  expect(() => damaged.toolsNamed("one", "decoy")).toThrow("not valid JSON");
  expect(() => skim(text.replace('\n        {"name":"list_all"', "\n<<<<<<< HEAD$&"))).toThrow("merge-conflict");
});
