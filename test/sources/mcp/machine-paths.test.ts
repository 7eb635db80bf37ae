import { expect, test } from "vitest";
import { pathReplacer, printedSpellings } from "../../../src/sources/mcp/machine-paths.js";

test.each([
  {
    folder: String.raw`C:\work`,
    given: String.raw`in C:\work\tools\a.js, or a\b`,
    want: String.raw`in <project>/tools/a.js, or a\b`,
  },
  { folder: String.raw`C:\work`, given: String.raw`"C:\\work\\tools\n"`, want: String.raw`"<project>/tools\n"` },
  { folder: String.raw`C:\work`, given: String.raw`C:\workshop\a`, want: String.raw`C:\workshop\a` },
  { folder: "/work", given: String.raw`/work\n/work/tools`, want: String.raw`<project>\n/work/tools` },
])("$given", ({ folder, given, want }) =>
  expect(pathReplacer([[folder, "<project>"]], printedSpellings)(given)).toBe(want),
);
