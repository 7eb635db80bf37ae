import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { schemaOf } from "../../src/schema/learn/apply.js";
import { mergeShapes, observe } from "../../src/schema/learn/observe.js";

const learn = (values) => values.map(observe).reduce(mergeShapes, {});
const [text, number] = [{ types: ["string"] }, { types: ["number"] }];

test.each([
  [
    [{ a: 1 }, { a: "x", b: 1 }],
    { fields: { a: { types: ["number", "string"] }, b: { types: ["number", "undefined"] } } },
  ],
  [[[]], { items: {} }],
  [[[], ["x"]], { items: text }],
  [[{ "ada@example.com": 1 }], { values: number }],
  [[{ "2026-01-01": 1 }], { values: number }],
  [[{ u_8f3k2: 1 }], { values: number }],
  [[{ "src/main.ts": "x" }], { values: text }],
  [[{ ada: { login: "ada" } }], { values: { fields: { login: text } } }],
  [[{ Ada: { age: 1 }, Bob: { age: 2 } }], { values: { fields: { age: number } } }],
  [[{ id: 1, image_48: "x", "Created At": "x" }], { fields: { "Created At": text, id: number, image_48: text } }],
  [[{ ghp_AbCdEfGhIjKl: 1 }], { values: number }],
  [[{ sha256: "x", line2: 1 }], { fields: { line2: number, sha256: text } }],
])("%j", (values, want) => expect(learn(values)).toEqual(want));

test("every observed value fits the learned type, which is the same in any order", () => {
  const key = fc.constantFrom("a", "b", "name", "constructor", "toString", "id-1234", "x y");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(1, "s", true, null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false, ownProperties: true });
  const orders = fc
    .array(value, { minLength: 1, maxLength: 5 })
    .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
  fc.assert(
    fc.property(orders, ([values, shuffled]) => {
      expect(JSON.stringify(learn(shuffled))).toBe(JSON.stringify(learn(values)));
      const fits = ajv.compile(schemaOf(learn(values), true));
      expect(values.filter((one) => !fits(one))).toEqual([]);
    }),
    { seed: 5, numRuns: 600 },
  );
});

test("a huge or deep result gives a small shape", () => {
  const deep = JSON.parse(`${"[".repeat(100_000)}${"]".repeat(100_000)}`);
  const bushy = (depth) =>
    depth === 0 ? 1 : Object.fromEntries([..."abcdefgh"].map((key, i) => [key, i % 2 ? bushy(depth - 1) : "x"]));
  expect(JSON.stringify(observe(deep)).length).toBeLessThan(200);
  expect(JSON.stringify(observe(bushy(8))).length).toBeLessThan(100_000);
});

const rowSchema = (calls, use) =>
  schemaOf(calls.map(([sql, rows]) => observe(rows, { sql })).reduce(mergeShapes, {}), true, use).items;

test.each([
  { given: [["SELECT id, City FROM t", [{ id: 1, city: "x" }]]], open: true, required: ["city", "id"] },
  {
    given: [
      ["select * from a", [{ id: 1 }]],
      ["report 7", [{ total: 1 }]],
    ],
    open: true,
    required: ["id", "total"],
  },
  { given: [["select a.* from a", [{ id: 1 }]]], open: true, required: ["id"] },
  {
    given: [
      ["report 6", [{ city: "x" }]],
      ["report 7", [{ total: 1 }]],
    ],
    open: true,
    required: [],
  },
  {
    given: [
      [
        "by name",
        [
          { id: 1, name: "x" },
          { id: 2, name: "y", note: "z" },
        ],
      ],
    ],
    open: false,
    required: ["id", "name"],
  },
  {
    given: [
      ["one", [{ id: 1, email: "x" }]],
      ["two", [{ id: 2, phone: "y" }]],
    ],
    open: false,
    required: ["id"],
  },
])("rows from $given", ({ given, open, required }) => {
  const row = rowSchema(given, "type");
  expect(["additionalProperties" in row, row.required]).toEqual([open, required]);
  const fits = new Ajv2020({ strict: false }).compile(rowSchema(given, "check"));
  expect(given.flatMap(([, rows]) => rows).filter((one) => !fits(one))).toEqual([]);
});
