import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { cliOk, linkPackage, scratch } from "../support/cli.js";
import { startMirror } from "../support/mirror.js";

const integer = fc.oneof(
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 64n - 1n }),
  fc.constantFrom(0n, 2n ** 53n - 1n, 2n ** 53n, 2n ** 53n + 1n),
);
const label = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), fc.constantFrom("", '\\"\n'), integer.map(String));
const leaf = fc.oneof(integer, label, fc.constantFrom(null, false, 1e21, 0.1 + 0.2, 5e-324, [], {}));
const nested = fc.dictionary(label, fc.oneof(leaf, fc.array(leaf, { maxLength: 3 })), { minKeys: 1, maxKeys: 3 });
const record = fc.record({ id: integer, label, ids: fc.array(integer, { maxLength: 3 }), extra: nested });
const records = fc.sample(record, { seed: 20_251_125, numRuns: 25 });

/** Writes JSON or, with the suffix `n`, JavaScript. It shares no code with what is tested. */
function written(value, suffix = "") {
  if (typeof value === "bigint") return `${value}${suffix}`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => written(item, suffix))}]`;
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${written(item, suffix)}`)}}`;
}

test("a function, call, tools mode and code mode send the same bytes", async () => {
  const mirror = await startMirror();
  onTestFinished(mirror.stop);
  const calls = records.flatMap((body) => [
    { server: "api", input: { id: body.id, ids: body.ids, label: body.label, "x-id": body.id, body } },
    { server: "shop", input: body },
  ]);
  const script = (prefix) =>
    calls.map(({ server, input }) => `await ${prefix}${server}.store(${written(input, "n")} as never);`).join("\n");
  const imports = ["api", "shop"].map((name) => `import * as ${name} from "./servers/${name}/index.js";\n`).join("");
  const dir = scratch({
    "package.json": { type: "module" },
    "api.json": mirror.openapi,
    "mcp.json": { mcpServers: { shop: { url: `${mirror.origin}/legacy` } } },
    "script.ts": imports + script(""),
  });
  linkPackage(dir);
  await cliOk(dir, ["--config", "mcp.json", "--openapi", "api.json", "--folder", "api"]);

  // Each route numbers its MCP requests in its own way, so only their arguments are compared.
  const argumentsIn = (sent) => /"arguments":(.*?)(,"_meta":.*)?\},"jsonrpc"/s.exec(sent)?.[1] ?? sent;
  const sentBy = async (args, input?) => {
    const said = await cliOk(dir, args, { input });
    expect(said).not.toContain('"isError":true');
    return mirror.seen.splice(0).map(argumentsIn);
  };
  const message = (id, method, params) => `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`;
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const served = (mode, toolCalls) => {
    const lines = toolCalls.map((params, i) => message(i + 1, "tools/call", written(params)));
    return sentBy(["serve", "--mode", mode], message(0, "initialize", written(hello)) + lines.join(""));
  };

  const want = await sentBy(["run", "script.ts"]);
  expect(want).toHaveLength(calls.length);
  for (const [i, body] of records.entries()) {
    expect(want[2 * i]).toMatch(new RegExp(`^/records/${body.id}\\?`));
    expect(want[2 * i].split(" ").slice(1).join(" ")).toBe(`${body.id} ${written(body)}`);
    expect(want[2 * i + 1]).toBe(written(body));
  }
  // Each use of `call` is a process, so it gets only the first few.
  for (const [i, { server, input }] of calls.slice(0, 4).entries())
    expect(await sentBy(["call", `${server}/store`, "-"], written(input))).toEqual([want[i]]);
  // Tools mode makes its calls at the same time, so they arrive in any order.
  const toolCalls = calls.map(({ server, input }) => ({ name: `${server}_store`, arguments: input }));
  expect((await served("tools", toolCalls)).sort()).toEqual(want.toSorted());
  expect(await served("code", [{ name: "execute", arguments: { code: script("servers.") } }])).toEqual(want);
});
