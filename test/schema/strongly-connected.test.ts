import { expect, test } from "vitest";
import { components } from "../../src/schema/strongly-connected.js";

test.each([
  { given: { a: "b", b: "c", c: "" }, want: ["c", "b", "a"] },
  { given: { a: "b", b: "ac", c: "c" }, want: ["c", "ab"] },
  { given: { a: "bd", b: "c", c: "b", d: "ca" }, want: ["bc", "ad"] },
])("$given", ({ given, want }) => {
  expect(components(Object.keys(given), (node) => [...given[node]]).map((group) => group.join(""))).toEqual(want);
});

test("a cycle longer than the call stack is one component", () => {
  expect(components([0], (node) => [(node + 1) % 50_000]).map((group) => group.length)).toEqual([50_000]);
});
