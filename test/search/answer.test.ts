import { expect, test } from "vitest";
import { answerWith } from "../../src/search/answer.js";
import { finderOf, searchWith } from "../../src/search/finder.js";
import { serverOf } from "../support/models.js";

const text = (description?) => ({ type: "string", description });
const object = (required, optional = {}) => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const hitFor = async (tool, server = "shop") =>
  searchWith(await finderOf([serverOf(server, [{ name: "order", ...tool }])], []), "order")[0];

test("a call has every required argument at any depth, however many optional ones there are", async () => {
  const line = object({
    price: object({ cents: { type: "number" } }),
    parts: { type: "array", items: { $ref: "#/$defs/Line" } },
  });
  const optional = Object.fromEntries(many(40, (i) => [`optionalArgument${i}`, text()]));
  const input = { ...object({ cart: object({ line: { $ref: "#/$defs/Line" } }) }, optional), $defs: { Line: line } };
  const { call } = await hitFor({ input, output: object({ id: text() }) }, "my-api");
  expect(call).toMatch(
    /^servers\["my-api"\]\.order\(\{ cart: \{ line: \{ parts: \w*Line\[\], price: \{ cents: number \} \} \}, optionalArgument0\?, .*… \}\): \{ id: string \}$/,
  );
});

test("definitions that would expand exponentially give a call of bounded length", async () => {
  const next = (i) => (i < 30 ? { $ref: `#/$defs/D${i}` } : text());
  const $defs = Object.fromEntries(many(30, (i) => [`D${i}`, object({ a: next(i + 1), b: next(i + 1) })]));
  expect((await hitFor({ input: { ...object({ root: next(0) }), $defs } })).call.length).toBeLessThan(10_000);
});

test("notes tell what names and types do not, on one line", async () => {
  const input = object({
    day: { type: "string", format: "date" },
    name: text("The name."),
    ref: text("The item. Take it from\nlist_items."),
    wait: object({ time: { type: "number", description: "In seconds" } }),
  });
  expect((await hitFor({ input })).notes).toEqual([
    "day: format date",
    "ref: Take it from list_items",
    "time: In seconds",
  ]);
});

const finder = await finderOf(
  [
    serverOf("farm", [
      ...many(12, (i) => ({ name: `feed_goat_${i}`, input: object({}) })),
      ...many(50, (i) => ({ name: `plough_${i}`, input: object({}) })),
      { name: "sell_barn", description: "Sell the barn.", input: object({}), hints: { destructive: true } },
    ]),
  ],
  [],
);
const calls = (answer) => answer.text.match(/^servers\./gm).length;

test("three hits are shown in full and seven by name, unless a limit asks for more", () => {
  const answer = answerWith(finder, ["feed goat"]);
  expect(calls(answer)).toBe(3);
  expect(answer.text.split("\n").at(-1)).toMatch(/^Also: farm\/feedGoat\d+(, feedGoat\d+){6}$/);
  expect(calls(answerWith(finder, ["feed goat"], 12))).toBe(12);
});

test("a tool that two queries find is shown in full once", () => {
  expect(answerWith(finder, ["sell barn", "the barn"]).text).toBe(
    "# sell barn\nservers.farm.sellBarn(): unknown\n  Sell the barn (destructive)\n\n# the barn\nfarm/sellBarn: see above",
  );
});

test("a weak match, or none, ends with a bounded list of the other tools", () => {
  expect(answerWith(finder, ["paint the old barn"]).text).toMatch(/\nOther tools of farm: (\w+, ){29}\w+ and 32 more$/);
  expect(answerWith(finder, ["xylophone"]).text).toMatch(/^No tool matches\.\nOther tools of farm: /);
});
