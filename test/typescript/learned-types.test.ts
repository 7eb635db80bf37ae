import { join } from "node:path";
import { expect, test } from "vitest";
import { emitOthers } from "../../src/project/load/other-servers.js";
import { checkWrittenSchemas } from "../../src/project/tree/written-schemas.js";
import { withShapes } from "../../src/schema/learn/apply.js";
import { mergeShapes, observe } from "../../src/schema/learn/observe.js";
import { parseShapes } from "../../src/schema/learn/shapes-text.js";
import { checkScript } from "../../src/typescript/check-script.js";
import { typeCheckError } from "../../src/typescript/type-errors.js";
import { scratchProject } from "../support/scratch-project.js";

const input = { type: "object", properties: { sql: { type: "string" } }, additionalProperties: false };
const tool = (name, fn = name, more = {}) => ({ name, function: fn, input, binding: { kind: "mcp" }, ...more });
const SERVER = {
  name: "db",
  connection: { kind: "mcp", target: { via: "url", url: "http://127.0.0.1:1" } },
  tools: [tool("query"), tool("list_users", "listUsers"), tool("count", "count", { output: { type: "number" } })],
};
const shapesText = (servers) => JSON.stringify({ shapesVersion: 1, servers });

test("a learned type opens under --learn, and an error about it names the ways out", async () => {
  const query = mergeShapes(
    observe({ rows: [{ city: "x" }] }, { sql: "select city from t" }),
    observe({ rows: [{ total: 1 }] }, { sql: "select total from t" }),
  );
  const users = observe({ users: [{ id: 1 }, { id: 2, note: "x" }], ages: { "ada@example.com": 1 } });
  const shapes = parseShapes(shapesText({ db: { query: { observed: query }, list_users: { observed: users } } }), "");
  const { files } = await emitOthers(withShapes([SERVER], shapes));
  const script = `import { listUsers, query } from "./db/index.js";
const { rows } = await query({ sql: "" }), found = await listUsers();
rows.map((row) => [row.city.toUpperCase(), row.total.toFixed(), row.unseen]);
rows.map((row) => Math.abs(row.unseen));
for (const user of found.users) user.email.length;
const { cursor } = found;
found.ages.ada.years;
found.users.map((user) => user.note.length);
const id: string = found.users[0].id;
await listUsers({ sqll: "" });
(await listUsers<{ a: 1 }>()).b;`;
  const path = join(scratchProject({ ...Object.fromEntries(files), "task.ts": script }), "task.ts");
  const problems = checkScript(path);
  expect(problems.map(({ line, learnedFrom }) => [line, learnedFrom])).toEqual([
    [4, "db/query"],
    ...[5, 6, 7, 8, 9].map((line) => [line, "db/listUsers"]),
    [10, undefined],
    [11, undefined],
  ]);
  expect(typeCheckError(problems).message).toMatch(/mcp-project forget db\/listUsers.*<T>/);
  expect(checkScript(path, true).map(({ line }) => line)).toEqual([8, 9, 10, 11]);
});

const schema = { type: "object", properties: { type: { type: "string", format: "date", "x-note": 1 } } };

test.each([
  { given: shapesText({ db: { query: { schema }, listUsers: { schema: true }, gone: { observed: {} } } }) },
  { given: shapesText({ db: { count: { schema } } }), want: "declares its own output" },
  { given: shapesText({ db: { qeury: { schema } } }), want: "no such tool. Did you mean query?" },
  { given: shapesText({ db: { elsewhere: { schema } } }), want: "no such tool" },
  { given: shapesText({ warehouse: { query: { schema } } }), want: "no such server" },
  { given: shapesText({ db: { list_users: { schema }, listUsers: { schema } } }), want: "another under list_users" },
  { given: shapesText({ db: { query: { schema: { type: "strnig" } } } }), want: "schema/type must be" },
  {
    given: shapesText({ db: { query: { schema: { items: { propertes: {} } } } } }),
    want: '"propertes" is not a keyword',
  },
  { given: '{ "shapesVersion": 1, "servers": {}, "db": {} }', want: 'belongs under "servers"' },
  { given: '{ "shapesVersion": 1, "servers": { "db": {}, "db": {} } }', want: 'repeats the key "db"' },
])("a shapes file of $given warns: $want", async ({ given, want }) => {
  const warnings = [];
  await checkWrittenSchemas([SERVER], parseShapes(given, ""), given, (message) => warnings.push(message));
  expect(warnings).toEqual(want ? [expect.stringContaining(want)] : []);
});
