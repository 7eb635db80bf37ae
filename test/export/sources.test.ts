import { join } from "node:path";
import { expect, test } from "vitest";
import { libraryGraph } from "../../build/export-sources.js";
import { root, scratch } from "../support/cli.js";

const ENTRIES = "export/shipped/entries.ts";
const SOURCES = {
  [ENTRIES]: 'export { open as http } from "../../a.js";',
  "a.ts": `import type { B } from "./deep/b.js";
    import "node:fs";
    // import "./unused.js";
    export const open = () => ['from "./unused.js"', import("@scope/name/part")];`,
  "deep/b.ts": 'export type B = import("../c.js").C;',
  "c.ts": 'export * from "./a.js";',
  "unused.ts": "",
};

test("the graph holds what the entries reach, types included, and nothing else", () => {
  const { entries, modules } = libraryGraph(scratch(SOURCES));
  expect(entries).toEqual({ http: { path: "a.ts", exported: "open" } });
  expect(Object.keys(modules)).toEqual(["a.ts", "deep/b.ts", "c.ts"]);
  expect(modules["a.ts"]).toEqual({ text: SOURCES["a.ts"], imports: ["deep/b.ts"], packages: ["@scope/name"] });
});

test.each([
  ["a.ts", `${ENTRIES} imports ../../a.js`],
  ["c.ts", "deep/b.ts imports ../c.js"],
])("the build fails when %s has been moved", (moved, message) => {
  const { [moved]: _, ...rest } = SOURCES;
  expect(() => libraryGraph(scratch(rest))).toThrow(message);
});

test("an export needs no compiler to run", () => {
  const packages = Object.values(libraryGraph(join(root, "src")).modules).flatMap((module) => module.packages);
  expect(packages).toContain("@modelcontextprotocol/server");
  expect(packages.filter((name) => /ts-morph|typescript|sucrase/.test(name))).toEqual([]);
});
