import { SandboxExecutor } from "mcp-project";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { ScriptState } from "../../src/sandbox/script-state.js";
import { ClientStates } from "../../src/serve/code/client-states.js";

const sandbox = new SandboxExecutor();
const withState = () => {
  const state = new ScriptState();
  const run = (code, fns = {}) => sandbox.execute(code, fns, { state });
  return { run, all: async () => (await run("state")).result };
};

test.each([
  ["state.list.push(2)", { list: [1, 2], n: 1 }],
  ["state.n++; delete state.list", { n: 2 }],
  ["state.list = undefined", { n: 1 }],
  ["state = { other: true }", { other: true }],
  ["state.n = { a: [1n] }", { list: [1], n: { a: ["1"] } }],
  ["state.n = 2; throw new Error('later')", { list: [1], n: 2 }],
  ["setTimeout(() => (state.n = 3), 1); undefined", { list: [1], n: 3 }],
  ["const state = { n: 9 }; state.n++", { list: [1], n: 1 }],
])("state after `%s`", async (code, expected) => {
  const { run, all } = withState();
  await run("state.list = [1]; state.n = 1");
  await run(code);
  expect(await all()).toEqual(expected);
});

test.each([
  ["state.n = 2; state.self = state.loop = {}; state.loop.again = state.loop", /not kept: state holds only JSON/],
  ["state.n = 2; state.ids = { seen: new Set([1]) }", /not kept: .*state.ids has a Set/],
  [`state.n = 2; state.big = "x".repeat(${LIMITS.stateBytes}); 0`, /not kept: .*limit of 16 MiB/],
])("state that cannot be kept is an error, and changes nothing", async (code, error) => {
  const { run, all } = withState();
  await run("state.n = 1");
  expect((await run(`${code}; 0`)).error).toMatch(error);
  expect(await all()).toEqual({ n: 1 });
});

test("a script that only reads a key does not undo another script's change to it", async () => {
  const { run, all } = withState();
  await run("state.n = 1");
  await run("state.copy = state.n; await meanwhile()", { meanwhile: () => run("state.n = 2") });
  expect(await all()).toEqual({ n: 2, copy: 1 });
});

test("in code mode the longest unused state makes room, and its client is told once", () => {
  const states = new ClientStates();
  const half = "x".repeat(LIMITS.allStatesBytes / 2 - 100);
  for (const id of ["a", "b", "c"]) states.of(id).keepResult(half);
  states.of("d");
  const notices = [];
  const sizes = ["b", "a", "a"].map((id) => states.of(id, (notice) => notices.push(`${id}: ${notice}`)).values.size);
  expect([sizes, notices]).toEqual([[1, 0, 0], [expect.stringMatching(/^a: .*emptied/)]]);
});
