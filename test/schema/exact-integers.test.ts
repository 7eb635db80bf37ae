import { expect, test } from "vitest";
import { sharedRef } from "../../src/model/server.js";
import { withExactIntegers } from "../../src/schema/exact-integers.js";

const DIGITS = "7311122233344455567";
const BIG = 7311122233344455567n;
const integer = { type: "integer" };
const tagged = (kind, id) => ({ properties: { kind: { const: kind }, id } });
const either = { oneOf: [tagged("a", integer), tagged("b", { type: "string" })] };

test.each([
  ["an integer", integer, `-${DIGITS}`, -BIG],
  ["a nullable number", { anyOf: [{ type: "number" }, { type: "null" }] }, DIGITS, BIG],
  ["items", { items: { properties: { id: integer } } }, [{ id: DIGITS, other: DIGITS }], [{ id: BIG, other: DIGITS }]],
  ["a tuple", { prefixItems: [{ type: "string" }, integer] }, [DIGITS, DIGITS], [DIGITS, BIG]],
  ["a map", { additionalProperties: integer }, { a: DIGITS }, { a: BIG }],
  ["a local reference", { items: { $ref: "#/$defs/Id" }, $defs: { Id: integer } }, [DIGITS], [BIG]],
  ["a shared definition", { allOf: [{ $ref: sharedRef("Id") }] }, DIGITS, BIG],
  ["the branch that a tag selects", either, { kind: "a", id: DIGITS }, { kind: "a", id: BIG }],
])("a large digit string becomes a bigint in %s", (_, schema, given, want) => {
  const before = structuredClone(given);
  expect(withExactIntegers(schema, given, { Id: integer })).toEqual(want);
  expect(given).toEqual(before);
});

test.each([
  ["a string is allowed", { items: { type: ["integer", "string"] } }, [DIGITS]],
  ["the schema is open", {}, { id: DIGITS }],
  ["the integer is safe", { items: integer }, ["9007199254740991"]],
  ["the tag selects a string", either, { kind: "b", id: DIGITS }],
])("the same object comes back when %s", (_, schema, given) => {
  expect(withExactIntegers(schema, given)).toBe(given);
});

test("a circular value and a file pass through", () => {
  const given: Record<string, unknown> = { id: DIGITS, file: new Blob(["a"]) };
  given.next = given;
  const exact = withExactIntegers(
    { properties: { id: integer, file: { type: "object" }, next: { $ref: "#" } } },
    given,
  );
  expect([exact.id, exact.file === given.file, exact.next === given]).toEqual([BIG, true, true]);
});
