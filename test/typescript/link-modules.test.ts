// These tests also guard our use of sucrase's parser, which is not part of its public API.
import { join, relative } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { sandboxProgram } from "../../src/sandbox/link-script.js";
import { rewriteImports } from "../../src/typescript/link-modules.js";
import { ImportResolver } from "../../src/typescript/resolve-import.js";
import { scratch } from "../support/cli.js";

test.each([
  'import a from "old";',
  "import type { A } from'old';",
  'import {\n  a,\n} from /* why */\n  "old";',
  '  import "old";',
  'export * as a from "old";',
  'type A = import("old").A;',
  'await import( "old", { with: { type: "json" } });',
  'import a = require("old");',
  '`${await import("old")}`;',
])("rewrites %j", (code) => {
  expect(rewriteImports(code, () => "new")).toBe(code.replace("old", "new"));
});

test.each([
  '// import a from "old"',
  `const text = 'a letter from "old"';`,
  'const text = `\nimport "old"; require("old")`;',
  'const pattern = /from "old"/;',
  'Array.from("old"); rules.require("old"); rules?.import("old");',
  'await import("old" + name);',
])("leaves %j alone", (code) => {
  expect(rewriteImports(code, () => "new")).toBe(code);
});

test.each([
  ["./a.js", "a.ts"],
  ["./a", "a.ts"],
  ["./a.mjs", "a.mts"],
  ["./a/", "a/index.ts"],
  ["./b", "b.js"],
  ["./c.json", "other"],
  ["zod", "other"],
  ["mcp-project/runtime", "runtime"],
  ["./servers/client.js", "client"],
  ["./servers/shop/index.js", "server"],
])("%s leads to %s", (specifier, want) => {
  const dir = scratch({ "a.ts": "", "a.js": "", "a.mts": "", "a/index.ts": "", "b.js": "", "c.json": "" });
  const target = new ImportResolver(join(dir, "servers")).targetOf(specifier, join(dir, "main.ts"));
  expect(target.kind === "file" ? relative(dir, target.path) : target.kind).toBe(join(want));
});

test("the sandbox links a script's files, and leaves text that looks like an import alone", () => {
  const dir = scratch({
    "main.ts": `import { b } from "./b.js";\nreturn [b(), "require('fs')"];`,
    "b.ts": 'import { c } from "./c.js";\nexport const b = (): number => c + 1;',
    "c.ts": "export const c = 1;",
  });
  const program = sandboxProgram(join(dir, "main.ts"), join(dir, "servers"), []);
  expect(runInNewContext(`(() => {${program}\n})()`)).toEqual([2, "require('fs')"]);
});
