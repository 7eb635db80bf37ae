import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCommand, splitCommand } from "../../src/platform/command-line.js";
import { parseEntry } from "../../src/hosts/config-entry.js";
import { readConfigFile } from "../../src/hosts/config-file.js";
import { withVariables } from "../../src/platform/variables.js";
import { ProjectError } from "../../src/model/errors.js";
import { cliOk, readTree, scratch, write } from "../support/cli.js";
import { compile } from "../support/compile.js";
import { stdioFrom } from "../support/models.js";

const SEED = 20_261_226;
const pieces = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((list) => list.join(""));
const awkward = pieces(
  ..."aZ9_-. /\\'\"`$%{}=:\n\0\u2028é名",
  "*/",
  "${",
  "__proto__",
  "constructor",
  "default",
  "index",
  "con",
  "Promise",
  "env:",
  ":-",
  "😀",
);
const scalar = fc.oneof(awkward, fc.constantFrom(null, true, false, 0, -1, 1.5, 1e21));

/** JSON that mostly has the keys and words that a parser looks for, in places where it does not expect them. */
const jsonWith = (keys, words) =>
  fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(...words), scalar, fc.array(tie("value"), { maxLength: 3 }), {
      arbitrary: tie("object"),
      weight: 3,
    }),
    object: fc.dictionary(fc.oneof({ arbitrary: fc.constantFrom(...keys), weight: 6 }, awkward), tie("value"), {
      maxKeys: 4,
    }),
  })).object;

function givesResultOrCodedError(inputs, parse) {
  const property = fc.property(inputs, (input) => {
    try {
      parse(input);
    } catch (error) {
      expect(error).toBeInstanceOf(ProjectError);
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 1500 });
}

test("any command string", () => givesResultOrCodedError(awkward, (text) => parseCommand(splitCommand(text))));

test("any text with variables", () =>
  givesResultOrCodedError(awkward, (text) =>
    withVariables({ env: { a: "${a}" }, workspaceFolder: "/" }, "it", (expand) => expand(text, "field")),
  ));

test.each([".mcp.json", ".vscode/mcp.json", ".gemini/settings.json", "opencode.json"])("any %s", (path) => {
  const dir = scratch();
  const keys =
    "command args env environment url httpUrl headers type cwd envFile disabled enabled includeTools inputs id default".split(
      " ",
    );
  const entry = jsonWith(keys, ["node", "http://127.0.0.1/mcp", "stdio", "sse", "local", "remote"]);
  givesResultOrCodedError(
    fc.tuple(fc.constantFrom("mcpServers", "servers", "mcp"), entry, entry),
    ([key, one, rest]) => {
      write(dir, { [path]: { ...rest, [key]: { one } } });
      for (const own of readConfigFile(join(dir, path)).entries.values()) parseEntry(own, "it");
    },
  );
});

test("any names and schemas give a tree that compiles, with every tool in it", async () => {
  const keys =
    "type properties required items prefixItems enum const anyOf oneOf allOf not $ref $defs additionalProperties patternProperties nullable default description title format minItems".split(
      " ",
    );
  const schema = jsonWith(keys, [
    "object",
    "array",
    "string",
    "integer",
    "null",
    "#",
    "#/$defs/type",
    "#/properties/items",
  ]);
  const inputSchema = fc.oneof(
    schema,
    fc
      .tuple(schema, fc.dictionary(awkward, schema, { maxKeys: 3 }))
      .map(([rest, properties]) => ({ ...rest, type: "object", properties })),
  );
  const sampled = fc.sample(
    fc.record({ name: awkward.filter(Boolean), description: awkward, inputSchema, outputSchema: inputSchema }),
    { seed: SEED, numRuns: 600 },
  );
  const tools = [...new Map(sampled.map((tool) => [tool.name, tool])).values()];
  const dir = scratch({ "odd.json": { tools }, "own.ts": "" });
  await cliOk(dir, [...stdioFrom("odd.json"), "--folder", "odd", "--client-import", "../../own.js"]);
  const tree = readTree(dir);
  expect(JSON.parse(await cliOk(dir, ["inspect", "--json"]))).toHaveLength(tools.length);
  const own = "export declare function callMCPTool<T>(name: string, input: unknown): Promise<T>;";
  expect(compile([...Object.entries(tree).filter(([path]) => path.endsWith(".ts")), ["own.ts", own]])).toEqual([]);
});
