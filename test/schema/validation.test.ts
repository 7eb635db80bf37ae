import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { plainInput } from "../../src/schema/for-hosts.js";
import { convertSchema } from "../../src/schema/openapi-dialect.js";
import { argumentCheck } from "../../src/schema/validate/argument-check.js";
import { compilePattern } from "../../src/schema/validate/patterns.js";
import { resultCheck } from "../../src/schema/validate/result-check.js";
import { emitted, refusals } from "../emit/code/emitted.js";

const [string, integer, number, boolean] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));
const object = (properties, required = [], more = {}) => ({ type: "object", properties, required, ...more });
const closed = (properties, required = []) => object(properties, required, { additionalProperties: false });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const $defs = {
  Vehicle: closed({ plate: string }, ["plate"]),
  Bike: { allOf: [ref("Vehicle"), closed({ gears: integer, tows: ref("Bike") })] },
  Scale: { enum: ["css", "device"], default: "css" },
};
const inputWith = (value) => object({ value }, ["value"], { $defs });

/** The value that is sent, after making sure that the caller's own is untouched. */
function sent(schema, value) {
  const before = structuredClone(value);
  const checked = argumentCheck(inputWith(schema))({ value });
  expect(value).toEqual(before);
  return "input" in checked ? checked.input.value : checked;
}
const refused = { problems: expect.any(String) };

/** Each row has a schema, values that its author meant to allow, and values that are really wrong. */
const MEANT = [
  [
    "closed parts through references",
    ref("Bike"),
    [{ plate: "a", gears: 7, tows: { plate: "b", gears: 1 } }],
    [{ plate: "a", gear: 7 }, { gears: 7 }, { plate: "a", tows: { plate: "b", x: 1 } }],
  ],
  [
    "a closed part used alone",
    object({ a: ref("Vehicle"), b: ref("Bike") }),
    [{ a: { plate: "a" } }],
    [{ a: { plate: "a", gears: 7 } }],
  ],
  [
    "three levels of closed parts",
    { allOf: [ref("Bike"), closed({ volts: integer })] },
    [{ plate: "a", gears: 1, volts: 2 }],
    [{ plate: "a", watts: 2 }],
  ],
  [
    "properties beside a reference",
    { ...ref("Vehicle"), ...closed({ seats: integer }) },
    [{ plate: "a", seats: 2 }],
    [{ plate: "a", doors: 2 }],
  ],
  [
    "properties beside closed branches",
    { ...closed({ id: integer }), oneOf: [closed({ a: string }, ["a"]), closed({ b: string }, ["b"])] },
    [{ id: 1, a: "x" }],
    [{ id: 1 }, { a: "x", c: 1 }],
  ],
  [
    "a map beside a part",
    { allOf: [object({ n: integer }), { type: "object", additionalProperties: string }] },
    [{ n: 1, x: "a" }],
    [{ x: [] }],
  ],
  ["a required key that is not listed", closed({ a: string }, ["b"]), [{ b: 1 }], [{ b: 1, c: 1 }]],
  ["overlapping branches", { oneOf: [object({ a: string }), object({ b: string })] }, [{ a: "x" }], [[]]],
  ["oneOf beside anyOf", { oneOf: [number, integer], anyOf: [{ minimum: 1 }] }, [1], [0]],
  [
    "a reference into a oneOf",
    object({ a: { oneOf: [number, integer] }, b: { $ref: "#/properties/value/properties/a/oneOf/1" } }),
    [{ a: 1, b: 1 }],
    [{ b: 1.5 }],
  ],
  ["text values for an integer", { type: "integer", enum: ["1", "2"] }, [1, "2"], [3, "3"]],
  ["numbers for a string", { type: "string", enum: [1, 2.5] }, ["1", "2.5", 1], ["3"]],
  ["one number among strings", { type: "string", enum: ["auto", 720] }, ["auto", "720"], ["1"]],
  ["text values for a boolean", { type: "boolean", enum: ["true"] }, [true, "true"], [false]],
  ["words for an integer", { type: "integer", enum: ["low"] }, ["low"], [1]],
  ["a branch for each value", { type: "integer", oneOf: [{ const: "1" }, { const: "2" }] }, ["1"], ["3"]],
  ["an enum on the array", { type: "array", items: string, enum: ["a", "b"] }, [["a", "b"], []], [["c"]]],
  ["a nullable enum", { type: "string", enum: ["a"], nullable: true }, ["a", null], ["b"]],
  ["a nullable reference", { allOf: [ref("Vehicle")], nullable: true }, [null, { plate: "a" }], [{}]],
  ["a regex literal", { type: "string", pattern: "/^[0-9]{5}$/" }, ["12345"], ["1234"]],
  ["a regex literal with flags", { type: "string", pattern: "/^[a-f]+$/gi" }, ["aF"], ["g"]],
  ["a pattern for a path", { type: "string", pattern: "/users/.+/" }, ["/users/a/"], ["users/a"]],
  ["a pattern that needs no u flag", { type: "string", pattern: "^[\\w\\_\\-.]+\\:$" }, ["a_-.:"], ["a b:"]],
  ["cents", { type: "number", multipleOf: 0.01 }, [19.99, 0.07, -1.1, 1e21], [19.999, 1e-7]],
  ["a format", { type: "string", format: "date-time" }, ["2030-01-02"], [[]]],
  [
    "a required readOnly property",
    object({ id: { ...integer, readOnly: true }, a: string }, ["id", "a"]),
    [{ a: "x" }],
    [{}],
  ],
  ["draft 4 bounds", { type: "number", minimum: 0, exclusiveMinimum: true }, [1], [0]],
];

describe("a schema is read as its author meant it", () => {
  test.each(MEANT)("%s", (_, schema, good, bad) => {
    const host = new Ajv2020({ strict: false, validateFormats: false }).compile(plainInput(inputWith(schema)));
    for (const value of good) expect([sent(schema, value), host({ value })]).toEqual([value, true]);
    for (const value of bad) expect(sent(schema, value)).toEqual(refused);
  });

  test("and every such value compiles", async () => {
    const { files } = await emitted(MEANT.map(([, schema], i) => ({ name: `t${i}`, input: inputWith(schema) })));
    const calls = MEANT.flatMap(([, , good], i) => good.map((value) => `shop.t${i}(${JSON.stringify({ value })});`));
    const verdicts = refusals(files, calls);
    expect(calls.filter((_, i) => verdicts[i])).toEqual([]);
  });

  test("a sound schema is listed as it is", () => {
    const tagged = (kind) => closed({ kind: { const: kind } }, ["kind"]);
    const schema = closed({ a: { oneOf: [tagged("x"), tagged("y"), string] }, b: { ...string, pattern: "^(?!a)" } });
    for (const sound of [schema, closed({})]) expect(plainInput(sound)).toEqual(sound);
  });

  test("a request need not have a readOnly property that a sibling part requires", () => {
    const schema = { allOf: [object({ id: { readOnly: true }, a: string }), { required: ["id", "a"] }] };
    const request = convertSchema(schema, { view: "request", resolve: () => undefined, refer: () => true });
    expect(request.allOf[1]).toEqual({ required: ["a"] });
  });
});

test.each([
  ["a broken pattern", { pattern: "(" }, "x"],
  ["a lookahead", { pattern: "^(?!aws:)" }, "x"],
  ["a skipped pattern in a negation", { not: { pattern: "^(?=aws:)" } }, "x"],
  ["a skipped pattern for keys", { patternProperties: { "^(?!_)": string }, additionalProperties: false }, { a: "x" }],
  ["a reference to nothing", ref("Gone"), "x"],
  ["keywords with wrong values", { type: "str", required: true, minLength: "1", enum: [], id: "x", items: 5 }, "x"],
  ["a tuple of draft 7", { items: [string], additionalItems: false }, ["x"]],
])("%s leaves the rest of the check in force", (_, odd, value) => {
  const check = argumentCheck(object({ odd, n: integer }));
  expect(check({ odd: value, n: 1 })).toEqual({ input: { odd: value, n: 1 } });
  expect(check({ odd: value, n: "x" })).toEqual({ problems: "n must be integer" });
});

describe("patterns", () => {
  test.each([
    ["\\A\\p{Alnum}+\\Z", "a1", "a-"],
    ["^[\\p{L}\\p{Digit}_]+$", "é1_", "-"],
    ["(?i)^(?P<word>abc)$", "ABC", "abd"],
    ["^(?<word>a{,2})$", "aa", "aaa"],
    ["^[\\u0020-\\uD7FF\\uD800\\uDC00-\\uDBFF\\uDFFF]*$", "a😀", "\n"],
    ["^.{2,2048}$", "ab", "a"],
    ["^a\\s[\\s-]$", "a\u00a0-", "ab-"],
    ["^[^[\\]]+[^]$", "a\n", "[a"],
    ["^[\\w-.]+(?<!\\.)$", "a-b.c", "a."],
  ])("%s", (pattern, good, bad) => {
    expect([good, bad].map(compilePattern(pattern))).toEqual([true, false]);
  });

  test.each(["^(a)\\1$", "^[a-z&&[^b]]$", "^[a-z-[b]]$", "^\\h$", "^a++$", "^[\\uD800-\\uDBFF][\\uDC00-\\uDFFF]$"])(
    "%s is skipped and not misread",
    (pattern) => expect(compilePattern(pattern)).toBeUndefined(),
  );

  test("one that would backtrack for years gives its answer, for values, keys and results", async () => {
    const [pattern, name] = ["^([a-z]+-?)*$", `${"a".repeat(200)}_`];
    expect(sent({ pattern }, name)).toEqual({ problems: `value must match pattern "${pattern}"` });
    expect(sent({ patternProperties: { [pattern]: true }, additionalProperties: false }, { [name]: 1 })).toEqual(
      refused,
    );
    expect((await resultCheck({ pattern }))(name)).toBe(`result must match pattern "${pattern}"`);
  });
});

const DIGITS = "7311122233344455567";
const BIG = BigInt(DIGITS);
const tagged = (kind, id) => object({ kind: { const: kind }, id }, ["kind"]);
const either = { oneOf: [tagged("a", integer), tagged("b", string)] };

test.each([
  [integer, "5", 5],
  [number, "-1.50", -1.5],
  [boolean, "False", false],
  [string, 5, "5"],
  [{ enum: [1, 2] }, "2", 2],
  [{ enum: ["true", "auto"] }, true, "true"],
  [{ anyOf: [integer, { const: "auto" }] }, "5", 5],
  [{ type: ["integer", "null"] }, "null", null],
  [{ items: object({ n: integer }), type: "array" }, '[{"n":"5"}]', [{ n: 5 }]],
  [object({ inner: object({ id: integer }) }), { inner: `{"id":${DIGITS}}` }, { inner: { id: BIG } }],
  [{ type: "array", enum: ["a", "b"] }, "a", ["a"]],
  [object({ a: string, b: { type: ["string", "null"] } }), { a: null, b: null }, { b: null }],
  [object({ a: { type: ["string", "null"], enum: ["x"] } }), { a: null }, { a: null }],
  [object({ a: { type: ["string", "integer"] }, b: integer }), { a: "5", b: "5" }, { a: "5", b: 5 }],
  [either, { kind: "a", id: "5" }, { kind: "a", id: 5 }],
  [either, { kind: "b", id: 5 }, { kind: "b", id: "5" }],
  [{ items: object({ scale: ref("Scale") }, ["scale"]) }, [{}, { scale: null }], [{ scale: "css" }, { scale: "css" }]],
  [object({ a: { ...integer, default: "5" }, b: { ...integer, default: 1 } }, ["a"]), {}, { a: 5 }],
  [integer, DIGITS, BIG],
  [number, BIG, BIG],
  [integer, 5n, 5],
  [string, BIG, DIGITS],
  [string, 5n, "5"],
  [{}, [5n, BIG, DIGITS], [5n, BIG, DIGITS]],
  [{ ...integer, exclusiveMaximum: 2 ** 63 }, 2n ** 63n - 1n, 2n ** 63n - 1n],
  [{ ...integer, enum: [Number(DIGITS)] }, DIGITS, BIG],
  [{ ...integer, multipleOf: 10 }, BIG + 3n, BIG + 3n],
  [{ items: integer, uniqueItems: true }, [BIG, BIG + 1n], [BIG, BIG + 1n]],
])("loosening %#: %j", (schema, given, want) => {
  expect(sent(schema, given)).toEqual(want);
});

test.each([
  [integer, ["", " 5", "007", "0x10", "5.5", "five", true, null]],
  [number, ["0.12345678901234567890123", "1e999", "NaN"]],
  [boolean, ["yes", 1, "1"]],
  [string, [1.1, 2 ** 63, true, {}]],
  [{ type: "array", items: string }, ["a", "[a"]],
  [{ ...integer, maximum: 3 }, ["5", 5n, BIG]],
  [{ ...integer, maximum: Number.MAX_SAFE_INTEGER }, [2n ** 53n]],
  [{ ...integer, multipleOf: 2 }, [BIG]],
  [{ items: integer, uniqueItems: true }, [[BIG, DIGITS]]],
  [
    { uniqueItems: true },
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
  [object({ a: { ...string, default: null } }, ["a"]), [{}]],
  [closed({ a: string }), [{ typo: null }]],
  [{ anyOf: ["a", "b"].map((kind) => object({ kind: { const: kind, default: kind } }, ["kind"])) }, [{}]],
])("what has no single meaning or is out of bounds is refused %#: %j", (schema, values) => {
  for (const value of values) expect(sent(schema, value)).toEqual(refused);
});

test("a file passes through a loosened call", () => {
  const file = new Blob(["a"]);
  const { input } = argumentCheck(object({ file: { "x-mcp-project-type": "blob" }, n: integer }))({ file, n: "1" });
  expect([input.file === file, input.n]).toEqual([true, 1]);
});

test("a result is read in the same way, with digit strings and no loosening", async () => {
  const secret = { ...string, writeOnly: true };
  const check = await resultCheck(object({ id: integer, bike: ref("Bike"), secret }, ["secret"], { $defs }));
  expect(check({ id: DIGITS, bike: { plate: "a", gears: 1 } })).toBeUndefined();
  expect(check({ id: "5" })).toBe("result/id must be integer");
});
