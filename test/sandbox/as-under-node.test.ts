import { runInThisContext } from "node:vm";
import { SandboxExecutor } from "mcp-project";
import { expect, test } from "vitest";

const sandbox = new SandboxExecutor({ memoryBytes: 32 * 2 ** 20 });
const fns = { ok: async (value) => value, fail: () => Promise.reject(new Error("boom")) };
const HELPERS = `const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const boom = () => { throw new Error("boom"); };`;
const run = (code) => sandbox.execute(`${HELPERS}\n${code}`, fns);

test.each([
  "fail();",
  "[1].forEach(async () => { await ok(); boom(); });",
  "[1].forEach(async function () { await sleep(1200); boom(); });",
  "async function save(/* ) */ a = (1), b,) { boom(); } save();",
  "(async ({ a }) => a + boom())({});",
  "({ async save() { boom(); } }).save();",
  "class A { x = 1\n async ['save']() { boom(); } static async #b() {} } new A().save();",
  "(async function* () { boom(); })().next();",
  "ok().then(boom).then(() => {});",
  "fail().finally(() => {});",
  "new Promise((_, reject) => reject(new Error('boom')));",
  "Promise.reject(new Error('boom'));",
  "Promise.resolve(fail());",
  "Promise.all([ok(), fail()]);",
  "Promise.withResolvers().reject(new Error('boom'));",
  "setTimeout(boom, 5);",
  "setTimeout(async () => boom(), 5);",
  "queueMicrotask(boom);",
  "const late = fail(); await sleep(200); await late.catch(() => {});",
])("%s fails the script", async (code) => {
  expect((await run(`${code}\nreturn "saved";`)).error).toMatch(/^Error: boom[^]*\(line \d\)/);
});

test.each([
  "const early = Promise.reject(new Error('boom')); await null; try { await early; } catch {}",
  "const early = (async () => boom())(); await null; early.catch(() => {});",
  "await Promise.allSettled([fail(), (async () => boom())()]);",
  "await Promise.any([fail(), ok()]);",
  "await Promise.race([ok(), fail()]);",
  "await Promise.race([ok(), sleep(100_000).then(boom)]);",
  "await Promise.race([ok(), (async () => { await sleep(100_000); boom(); })()]);",
  "await Promise.all([fail(), fail()]).catch(() => {});",
  "await (async () => fail())().catch(() => {});",
  "await (async ({ a }) => a)().catch(() => {});",
  "try { for await (const one of [fail()]); } catch {}",
  "try { for await (const one of (async function* () { yield fail(); })()); } catch {}",
  "class Own extends Promise {} try { await Own.reject(1); } catch {}",
  "const f = async () => {}\n[1].forEach(f); setInterval(f, 5); AbortSignal.timeout(100_000);",
])("%s is no error", async (code) => {
  expect(await run(`${code}\nreturn "saved";`)).toEqual({ result: "saved", logs: [] });
});

test("a timer that is dropped is reported", async () => {
  expect((await run("setTimeout(boom, 100_000); return 1;")).logs).toEqual([expect.stringContaining("did not run")]);
});

const DATE = "new Date(1710000000123)";
test.each([
  '(982.5).toLocaleString("en-US", { style: "currency", currency: "USD" })',
  '[1234567.891, NaN, -0, -Infinity, 7311122233344455567n].map((one) => one.toLocaleString("de-DE"))',
  '[[1234.5, null, 2].toLocaleString("de"), (1e6).toLocaleString()]',
  '["b", "Z", "ä", "a\\0c", "ab", "", "😀"].sort((x, y) => x.localeCompare(y))',
  '["b", "Z", "ä", "a10", "a9"].sort((x, y) => x.localeCompare(y, "sv", { numeric: true }))',
  '["b", "Z", "a"].sort(new Intl.Collator().compare)',
  '["i".toLocaleUpperCase("tr"), "I".toLocaleLowerCase("tr")]',
  `["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].flatMap((method) =>
    [undefined, { month: "long" }, { hour: "2-digit" }, { timeZone: "Asia/Tokyo", timeZoneName: "short" }]
      .map((options) => ${DATE}[method]("en-US", options)))`,
  `[String(${DATE}), ${DATE}.getHours(), new Date(NaN).toLocaleString(), new Date(2024, 6, 1).getTime()]`,
  `new Intl.DateTimeFormat("fr", { dateStyle: "full" }).formatToParts(${DATE})`,
  '[Intl.DateTimeFormat().resolvedOptions(), [1500, 2e6].map(Intl.NumberFormat("en", { notation: "compact" }).format)]',
  '[new Intl.RelativeTimeFormat("en").format(-2, "day"), new Intl.ListFormat("en").format(new Set(["a", "b", "c"]))]',
  '[new Intl.PluralRules("en", { type: "ordinal" }).select(2), new Intl.DisplayNames("en", { type: "region" }).of("DE")]',
  '[...new Intl.Segmenter("en", { granularity: "word" }).segment("a cat")]',
  '[new Intl.Locale("ja").maximize().region, (1e3).toLocaleString(new Intl.Locale("de"))]',
  '(() => { try { (1).toLocaleString("no such"); } catch (error) { return error instanceof RangeError; } })()',
  '[AbortSignal.abort().reason.name, AbortSignal.any([AbortSignal.abort(1)]).reason, new URLSearchParams("a=1").size]',
  `(async () => {
    const order = [];
    class A { async f(a) { return a; } }
    class B extends A { k = 1; async f() { return await super.f(arguments[0] + this.k); } }
    await Promise.all([new B().f(1).then((one) => order.push(one)), Promise.resolve().then(() => order.push("then"))]);
    const same = (async () => {})();
    return [order, same instanceof Promise, Promise.resolve(same) === same];
  })()`,
])("%s gives what Node gives", async (code) => {
  expect(await sandbox.execute(`return ${code}`, {})).toEqual({ result: await runInThisContext(code), logs: [] });
});

test("a large integer keeps its digits, or is refused", async () => {
  const seen = [];
  const keep = async (...args) => (seen.push(...args), args[0]);
  const code = `const id = 7311122233344455567n; console.log(id, [id]);
    return [id, await keep({ id }, "7311122233344455567", 1e20, 1000000000000000000)];`;
  expect(await sandbox.execute(code, { keep })).toEqual({
    result: ["7311122233344455567", { id: "7311122233344455567" }],
    logs: ['7311122233344455567 ["7311122233344455567"]'],
  });
  for (const literal of ["7311122233344455567", "-9_223_372_036_854_775_808", "0xffffffffffffffff"])
    expect((await sandbox.execute(`await keep(1);\nawait keep(${literal})`, { keep })).error).toMatch(
      /line 2.*too large/,
    );
  expect(seen).toEqual([{ id: 7311122233344455567n }, "7311122233344455567", 1e20, 1e18]);
});

test("the arguments of unfinished calls count against a limit", async () => {
  const slow = { send: () => new Promise(() => {}), take: async () => 1 };
  const errorOf = async (code) => (await sandbox.execute(`const text = "x".repeat(1e6); ${code}`, slow)).error;
  expect(await errorOf("for (let i = 0; i < 10; i++) send(text);")).toContain("limit of 8 MiB for the arguments");
  expect(await errorOf("send(Array(150_000).fill([]));")).toContain("limit of 8 MiB for the arguments");
  expect(await errorOf("for (let i = 0; i < 10; i++) await take(text);")).toBeUndefined();
});
