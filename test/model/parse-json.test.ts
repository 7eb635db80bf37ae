import { expect, test } from "vitest";
import { parseJson, writeJson } from "../../src/model/parse-json.js";

test.each([
  ['{"id":18446744073709551615}', { id: "18446744073709551615" }],
  ["[-9007199254740993, 9007199254740991]", ["-9007199254740993", 9007199254740991]],
  ["[0.12345678901234567890, 12345678901234567890e-10]", [0.12345678901234568, 1234567890.1234567]],
  [
    String.raw`["a\\", 12345678901234567890, "\" 12345678901234567890"]`,
    ["a\\", "12345678901234567890", '" 12345678901234567890'],
  ],
])("%s", (given, want) => expect(parseJson(given)).toEqual(want));

test("quoting does not make invalid JSON valid", () => {
  expect(() => parseJson("{12345678901234567890:1}")).toThrow(SyntaxError);
});

test.each([
  ["7311122233344455567", 7311122233344455567n],
  ['{"a":[-9007199254740993,"9007199254740993"]}', { a: [-9007199254740993n, "9007199254740993"] }],
  ["[9007199254740991,1e+21,0.12345678901234568]", [9007199254740991, 1e21, 0.12345678901234568]],
  ['{"__proto__":18446744073709551615}', Object.fromEntries([["__proto__", 18446744073709551615n]])],
])("reads %s with bigints and writes it back", (text, want) => {
  expect(parseJson(text, BigInt)).toEqual(want);
  expect(writeJson(want)).toBe(text);
});

test("writes a bigint with indentation, and still refuses a cycle", () => {
  expect(writeJson({ id: 5n }, 2)).toBe('{\n  "id": 5\n}');
  const cycle: unknown[] = [1n];
  cycle.push(cycle);
  expect(() => writeJson(cycle)).toThrow(/circular/);
});
