import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codeBlocksOf, sectionOf, tableOf } from "../../src/runtime/index.js";

const lines = (...all) => all.join("\n");
const asWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

const PAGE = lines(
  "### Ran Playwright code",
  "```js",
  "await page.goto('http://localhost/');",
  "```",
  "",
  "### Page state",
  "- Page Title: Shop",
  "- Page Snapshot:",
  "```yaml",
  "# Events",
  '- button "Buy" [ref=e2]',
  "```",
  "#### Tabs ##",
  "- 0: Shop",
  "### C#",
  "",
  "  indented",
  "",
  "## Empty",
);

describe("codeBlocksOf", () => {
  test.each([
    { given: PAGE, language: "YAML", want: ['# Events\n- button "Buy" [ref=e2]'] },
    { given: "```\na\n```\n~~~sh title=x\nb\n~~~", want: ["a", "b"] },
    { given: "````md\n```js\na\n```\n````", want: ["```js\na\n```"] },
    { given: "````md\n```js\na\n```\n````", language: "js", want: [] },
    { given: "```\n~~~\n```js\n`````\nafter", want: ["~~~\n```js"] },
    { given: "```yaml\n- code: |\n    ```\n```", want: ["- code: |\n    ```"] },
    { given: "1. Run:\n   ```sh\n   ls\n     -l\n   ```", want: ["ls\n  -l"] },
    { given: "```inline``` code\ntext", want: [] },
    { given: "```\n```\n```json\n[1,", want: ["", "[1,"] },
  ])("$given", ({ given, language, want }) => {
    expect(codeBlocksOf(given, language)).toEqual(want);
    expect(codeBlocksOf(asWindows(given), language)).toEqual(want);
  });
});

describe("sectionOf", () => {
  test.each([
    { heading: "Ran Playwright code", want: "```js\nawait page.goto('http://localhost/');\n```" },
    { heading: "### page STATE", want: PAGE.slice(PAGE.indexOf("- Page Title"), PAGE.indexOf("\n### C#")) },
    { heading: "Tabs", want: "- 0: Shop" },
    { heading: "C#", want: "  indented" },
    { heading: "Empty", want: "" },
    { heading: "Events", want: null },
    { heading: "Page", want: null },
  ])("$heading", ({ heading, want }) => {
    expect([sectionOf(PAGE, heading), sectionOf(asWindows(PAGE), heading)]).toEqual([want, want]);
  });
});

describe("tableOf", () => {
  const people = [
    { id: "1", name: "a|b c" },
    { id: "22", name: "" },
  ];
  test.each([
    ["Markdown", lines("Title", "---", "| id | name |", "|--:|:--|", "| 1 | a\\|b c |", "| 22 |", "", "a | b")],
    ["Markdown with no outer bars", lines("id | name", "- | -", "1 | a\\|b c", "22 | |", "Done.")],
    ["CSV", 'id,name\n1,"a|b c"\n\n22,\n'],
    ["TSV", "id\tname\n1\ta|b c\n22\t"],
    ["CSV in a fence", "Found two, as asked:\n```csv\nid,name\n1,a|b c\n22,\n```"],
    ["psql", lines(" id | name  ", "----+-------", "  1 | a|b c", " 22 | ", "(2 rows)", "")],
    [
      "MySQL",
      lines(
        "Result:",
        "+----+-------+",
        "| id | name  |",
        "+----+-------+",
        "|  1 | a|b c |",
        "| 22 |       |",
        "+----+-------+",
        "2 rows in set",
      ),
    ],
    [
      "a box",
      lines("┌────┬───────┐", "│ id │ name  │", "├────┼───────┤", "│ 1  │ a|b c │", "│ 22 │       │", "└────┴───────┘"),
    ],
    ["columns in a fence", lines("```", "id  name ", "--  -----", "1   a|b c", "22       ", "```")],
  ])("%s", (_, text) => {
    expect([tableOf(text), tableOf(asWindows(text))]).toEqual([people, people]);
  });

  test.each([
    { given: " count \n-------\n     3\n(1 row)", want: [{ count: "3" }] },
    { given: " a | b \n---+---\n(0 rows)", want: [] },
    {
      given: " a | b \n---+---\n - | -\n 1 | 2\n(2 rows)",
      want: [
        { a: "-", b: "-" },
        { a: "1", b: "2" },
      ],
    },
    { given: "+------+---+\n| a    | b |\n+------+---+\n| 日本 | - |\n+------+---+", want: [{ a: "日本", b: "-" }] },
    { given: "| a |\n|---|\n| - |", want: [{ a: "-" }] },
    { given: 'a,b\n"x,\r\n""y""",5" disk', want: [{ a: 'x,\r\n"y"', b: '5" disk' }] },
    { given: 'a\tb\n"x" y\t"z', want: [{ a: '"x" y', b: '"z' }] },
    { given: 'a,b\n1,"| x |\n|---|"', want: [{ a: "1", b: "| x |\n|---|" }] },
    { given: "id,id,,id_2\n1,2,3,4", want: [{ id: "1", id_2: "2", column3: "3", id_2_2: "4" }] },
    {
      given: "a,b\n1\n1,2,3",
      format: "csv",
      want: [
        { a: "1", b: "" },
        { a: "1", b: "2", column3: "3" },
      ],
    },
    { given: 'a\n""\nx', format: "csv", want: [{ a: "" }, { a: "x" }] },
    { given: "", format: "csv", want: [] },
  ])("$given", ({ given, format, want }) => expect(tableOf(given, format)).toEqual(want));

  test("a column named __proto__ is an ordinary key", () => {
    expect(JSON.stringify(tableOf("__proto__,constructor\n1,2"))).toBe('[{"__proto__":"1","constructor":"2"}]');
  });

  test("any cells survive being written as CSV", () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a ,"\n\r\t|-') });
    const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
    const property = fc.property(fc.array(fc.record({ a: cell, b: cell })), (rows) => {
      expect(tableOf(lines("a,b", ...rows.map(({ a, b }) => `${quoted(a)},${quoted(b)}`)))).toEqual(rows);
    });
    fc.assert(property, { seed: 1 });
  });

  test.each(["", "No rows.", "Title\n-----\nText", "Sorry, no.\nTry again."])("%j is no table", (text) => {
    expect(() => tableOf(text)).toThrow("found no table");
  });

  test("a wide header over many short rows is an error, since filling them would take quadratic memory", () => {
    expect(() => tableOf("a,".repeat(2000) + "\nx".repeat(2000), "csv")).toThrow("lack 4000000 cells");
  });

  test("an unknown format is an error", () => expect(() => tableOf("a,b", "xls")).toThrow('"csv" or "tsv"'));
});

test("a result that is not text is an error that says what it was", () => {
  expect(() => tableOf({ rows: [] })).toThrow("tableOf needs a string, but was given an object.");
  expect(() => codeBlocksOf(sectionOf("", "Missing"))).toThrow("was given null");
});
