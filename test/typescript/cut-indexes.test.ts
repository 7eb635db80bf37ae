import { join } from "node:path";
import { expect, test } from "vitest";
import { GENERATED_MARK } from "../../src/model/output.js";
import { cutsFor, tryNatively } from "../../src/run/check.js";
import { readScript } from "../../src/run/script.js";
import { scratchProject } from "../support/scratch-project.js";

const generated = (...lines) => [`// ${GENERATED_MARK}`, ...lines, ""].join("\n");
const TREE = {
  "shop/index.ts": generated(
    ...["buy", "listOrders", "sell"].map((name) => `export * from "./${name}.js";`),
    `export type * from "./types/Money.js";`,
  ),
  "shop/buy.ts": generated("export interface BuyInput {}", "export function buy() {}"),
  "shop/listOrders.ts": generated("export function listOrders() {}"),
  "shop/sell.ts": generated("export type Receipt = string;", "export function sell<T = 1>() {}"),
  "shop/types/Money.ts": generated("export type Money = number;"),
};
const FROM = `from "./shop/index.js";`;
const SHOP = `import * as shop ${FROM}`;
const ALL = undefined;

test.each([
  { task: `import { buy, sell as give } ${FROM}`, want: ["buy", "sell"] },
  { task: `import type { BuyInput, Money } ${FROM} import { type Receipt } ${FROM}`, want: ["buy", "sell", "Money"] },
  { task: `import "./shop";`, want: [] },
  { task: `import { listOrder, Reciept } ${FROM}`, want: ["listOrders", "sell"] },
  { task: `${SHOP} shop.buy(); let a: shop.Money; a.shop; "shop"; // shop`, want: ["buy", "Money"] },
  {
    task: `${SHOP} const { buy, sell: give } = shop; \`\${shop?.listOrders()}\`;`,
    want: ["buy", "listOrders", "sell"],
  },
  { task: `${SHOP} const { buy, ...rest } = shop;`, want: ALL },
  { task: `${SHOP} const { buy } = shop[name];`, want: ALL },
  { task: `${SHOP} shop[name]();`, want: ALL },
  { task: `${SHOP} use({ shop });`, want: ALL },
  { task: `${SHOP} use({ ...shop });`, want: ALL },
  { task: `${SHOP} type Name = keyof typeof shop;`, want: ALL },
  { task: `${SHOP} export { shop };`, want: ALL },
  { task: `await import("./shop/index.js");`, want: ALL },
  { task: `import { "buy" as get } ${FROM}`, want: ALL },
  { task: `import { buy } ${FROM} const = ;`, want: ALL },
  { task: `import { buy } ${FROM} import "./lib.js";`, lib: `${SHOP} shop.sell();`, want: ["buy", "sell"] },
  { task: `import { buy } from "./lib.js";`, lib: `export * ${FROM} export * from "./lib.js";`, want: ["buy"] },
  { task: `import { buy } from "./lib.js";`, lib: `export * ${FROM} console.log(1);`, want: ALL },
  { task: `import { get } from "./lib.js";`, lib: `export { buy as get, sell } ${FROM}`, want: ["buy", "sell"] },
  { task: `import { shop } from "./lib.js"; shop.buy();`, lib: `export * as shop ${FROM}`, want: ["buy"] },
  { task: `import * as all from "./lib.js"; all.shop.sell();`, lib: `export * as shop ${FROM}`, want: ["sell"] },
  { task: `import all from "./lib.js"; all.sell();`, lib: `export * as default ${FROM}`, want: ["sell"] },
  { task: `import { shop } from "./lib.js"; use(shop);`, lib: `export * as shop ${FROM}`, want: ALL },
  { task: `import * as all from "./lib.js"; use(all);`, lib: `export * as shop ${FROM}`, want: ALL },
])("$task with $lib", ({ task, lib = "", want }) => {
  const script = readScript(join(scratchProject({ ...TREE, "task.ts": task, "lib.ts": lib }), "task.ts"));
  const [text] = cutsFor(script).texts.values();
  expect(text && (text.match(/\w+(?=\.js)/g) ?? [])).toEqual(want);
});

test.each([`eval("shop.sell()");`, "import(name);", `import.meta.resolve("./shop/index.js");`, "createRequire(url);"])(
  "a file with %s loads the whole index",
  (code) => {
    const script = readScript(join(scratchProject({ ...TREE, "task.ts": `${SHOP} ${code}` }), "task.ts"));
    expect(cutsFor(script).imports.has(script.path)).toBe(false);
  },
);

test("the compiler is also given what the project's declarations use", async () => {
  const folder = scratchProject({
    ...TREE,
    "tsconfig.json": { compilerOptions: { lib: ["es2022"] } },
    "globals.d.ts": `import type { Money } ${FROM} declare global { const price: Money; }`,
    "task.ts": `import { buy } ${FROM} const text: string = price;`,
  });
  const script = readScript(join(folder, "task.ts"));
  const { isClean, texts } = await tryNatively(script, false, cutsFor(script));
  expect(isClean).toBe(false);
  expect([...texts.values()][0].match(/\w+(?=\.js)/g)).toEqual(["buy", "Money"]);
});
