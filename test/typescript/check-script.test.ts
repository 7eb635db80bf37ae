import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { cutsFor, tryNatively } from "../../src/run/check.js";
import { readScript } from "../../src/run/script.js";
import { checkScript } from "../../src/typescript/check-script.js";
import { typeCheckError } from "../../src/typescript/type-errors.js";
import { GENERATED_MARK } from "../../src/model/output.js";
import { scratchProject } from "../support/scratch-project.js";

const TOOL = `// ${GENERATED_MARK}
export async function rename(input: { title: string }): Promise<unknown> { return input; }
const neverChecked: number = "text";`;
const IMPORT = `import { rename } from "./tool.js";`;
const LAX = { compilerOptions: { strict: false, noCheck: true, target: "es5", module: "amd", types: [], noLib: true } };

async function passesNatively(folder, lenient = false) {
  const script = readScript(join(folder, "task.ts"));
  return (await tryNatively(script, lenient, cutsFor(script))).isClean;
}

test.each([
  {
    name: "top-level await, fetch and Node's types pass in a bare folder",
    given: { "task.ts": `${IMPORT} import { EOL } from "node:os"; await rename({ title: EOL + typeof fetch });` },
    want: [],
  },
  {
    name: "a file with no import is a module too",
    given: { "task.ts": `import "./lib.js";`, "lib.ts": "const process = await 1;" },
    want: [],
  },
  {
    name: "a wrong argument is found in the script and in its helpers",
    given: { "task.ts": `${IMPORT} import "./lib";\nrename({ title: 1 });`, "lib.ts": `${IMPORT}\n\nrename({});` },
    want: ["task.ts:2 2322", "lib.ts:3 2345"],
  },
  {
    name: "a lax tsconfig silences no wrong argument, and its own files still pass",
    given: {
      "tsconfig.json": LAX,
      "task.ts": `${IMPORT} import "./lib.js";\nawait rename({ title: null });\nconst same = (x) => x;`,
      "lib.ts": `${IMPORT} export const title: string = null;\nrename({ title: undefined });`,
    },
    want: ["task.ts:2 2322", "lib.ts:2 2322"],
  },
  {
    name: "a broken tsconfig is passed over",
    given: { "tsconfig.json": `{ "extends": "@absent/config"`, "task.ts": `${IMPORT} await rename({ title: "" });` },
    want: [],
  },
  {
    name: "JavaScript is checked only at its tool calls",
    given: { "task.ts": `import "./lib.js";`, "lib.js": `${IMPORT} const same = (x) => x;\nrename({ name: "" });` },
    want: ["lib.js:2 2353"],
  },
  {
    name: "the project's globals and untyped packages are accepted",
    given: {
      "tsconfig.json": {},
      "globals.d.ts": "declare const BUILD: string;",
      "node_modules/plain/index.js": "module.exports = 1;",
      "task.ts": `import plain from "plain"; console.log(BUILD, plain, document.title);`,
    },
    want: [],
  },
  {
    name: "baseUrl and paths are followed",
    given: {
      "tsconfig.json": { compilerOptions: { baseUrl: "src", paths: { "@/*": ["lib/*"] }, lib: ["es2020"] } },
      "src/lib/a.ts": "export const a = 1;",
      "src/b.ts": `export const b = "é";`,
      "task.ts": `import { a } from "@/a"; import { b } from "b"; const both: [1, "é"] = [a, b];`,
    },
    want: [],
  },
  {
    name: "a syntax error is reported alone",
    given: { "task.ts": `const a: number = "";\nconst = ;` },
    want: ["task.ts:2 1134"],
  },
])("$name", async ({ given, want }) => {
  const folder = scratchProject({ "tool.ts": TOOL, ...given });
  const faults = checkScript(join(folder, "task.ts"));
  expect([...new Set(faults.map(({ file, line, code }) => `${relative(folder, file)}:${line} ${code}`))]).toEqual(want);
  expect(await passesNatively(folder)).toBe(want.length === 0);
});

test("the native compiler reads UTF-16, and trusts the source of a workspace package", async () => {
  const shared = scratchProject({ "package.json": { main: "a.ts" }, "a.ts": "export const same = (x) => x;" });
  const task = `import { same } from "shared"; import { b } from "./b.js"; const letter: "é" = b;`;
  const folder = scratchProject({ "task.ts": task }, { shared });
  writeFileSync(join(folder, "b.ts"), `\uFEFFexport const b = "é";`, "utf16le");
  expect(await passesNatively(folder)).toBe(true);
});

test("the native compiler lets unknown results be read only when lenient", async () => {
  const folder = scratchProject({ "tool.ts": TOOL, "task.ts": `${IMPORT} (await rename({ title: "" })).id;` });
  expect([await passesNatively(folder), await passesNatively(folder, true)]).toEqual([false, true]);
});

test("the project's own types for Node are used in place of ours", () => {
  const folder = scratchProject({
    "node_modules/@types/node/package.json": { name: "@types/node", version: "99.0.0" },
    "node_modules/@types/node/index.d.ts": "declare var process: { novelty: true };",
    "task.ts": `/// <reference types="node" />\nconst seen: true = process.novelty;`,
  });
  expect(checkScript(join(folder, "task.ts"))).toEqual([]);
});

test("the message is bounded and says how to read an unknown result", () => {
  const reads = `(await rename({ title: "" })).id;\n`.repeat(40);
  const folder = scratchProject({ "tool.ts": TOOL, "task.ts": `${IMPORT}\n${reads}` });
  const { message, code } = typeCheckError(checkScript(join(folder, "task.ts")));
  expect(code).toBe("type-check");
  expect(message).toMatch(/40 type errors[^]*task\.ts:2:1 [^]*30 more[^]*tool<\{[^]*--no-check/);
  expect(message.split("\n").length).toBeLessThan(16);
});
