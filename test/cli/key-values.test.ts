import { expect, test } from "vitest";
import { inputFromPairs } from "../../src/cli/key-values.js";
import { serverOf } from "../support/models.js";

const properties = {
  zip: { type: "string" },
  limit: { type: "integer" },
  paid: { type: ["boolean", "null"] },
  tags: { type: "array", items: { type: "string" } },
  "filter.name": { type: "string" },
  extra: { type: "object" },
  body: { $ref: "shared:Order" },
};
const definitions = { Order: { type: "object", properties: { code: { type: "string" }, price: { type: "number" } } } };
const server = serverOf("shop", [{ name: "find", input: { type: "object", properties } }], { definitions });
const read = (line) => inputFromPairs(line.split(" "), { server, tool: server.tools[0] });

test.each([
  ["zip=12345 limit=5 paid=true", { zip: "12345", limit: 5, paid: true }],
  ["zip=a=b paid=null", { zip: "a=b", paid: null }],
  ["zip=", { zip: "" }],
  ["limit=7311122233344455567", { limit: 7311122233344455567n }],
  ["tags=1 tags=b", { tags: ["1", "b"] }],
  ['tags=["a","b"]', { tags: ["a", "b"] }],
  ["filter.name=7", { "filter.name": "7" }],
  ["body.code=7 body.price=19.99", { body: { code: "7", price: 19.99 } }],
  ['body={"code":"x"}', { body: { code: "x" } }],
  ["extra.other=007 extra.more=7", { extra: { other: "007", more: 7 } }],
])("%s", (line, want) => expect(read(line)).toEqual(want));

test.each([
  ["limit=five", "limit must be integer"],
  ["limt=5", "Did you mean limit?"],
  ["body.prise=5", "Did you mean price?"],
  ["zip=1 zip=2", "zip was given twice"],
  ['body={"code":"x"} body.code=y', "given twice"],
  ["zip=1 secret", "not of the form key=value"],
])("%s is refused", (line, want) => expect(() => read(line)).toThrow(want));

test("a key cannot reach the prototype", () => {
  expect(JSON.stringify(read("extra.__proto__.polluted=1"))).toBe('{"extra":{"__proto__":{"polluted":1}}}');
  expect({}.polluted).toBeUndefined();
});
