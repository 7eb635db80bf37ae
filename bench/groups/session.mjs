import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inRepository, measure, target } from "../measure.mjs";
import { binOf, installMcporter, newerNode } from "../peers.mjs";
import { generateTree, memoryEntry, writeGraph } from "../servers.mjs";

const SYNTHETIC = inRepository("bench/programs/synthetic-server.mjs");
const SCRIPTS = 1000;

/** The agent's loop. Every case makes one call to the memory server, and all run on the same Node. */
export default function session(cwd) {
  const node = newerNode();
  console.log(`All on Node ${execFileSync(node, ["--version"], { encoding: "utf8" }).trim()}`);
  // The short path leaves room for mcporter's socket.
  process.env.MCPORTER_DAEMON_DIR = join(cwd, "d");
  const graph = join(cwd, "graph.jsonl");
  writeGraph(graph, 10);
  const memory = { ...memoryEntry(graph, node), lifecycle: "keep-alive" };
  const run = (folder, ...args) =>
    execFileSync(node, args, { cwd: join(cwd, folder), stdio: "pipe", encoding: "utf8" });

  // Each script differs from the last, so that no cache of ours can answer for it.
  let serial = 0;
  const script = (folder, imports = "") => {
    const text = () => `import { readGraph } from "./servers/memory/index.js";${imports}
      console.log(await readGraph(), ${serial++});`;
    const before = () => writeFileSync(join(cwd, folder, "task.ts"), text());
    return { args: [CLI, "run", join(folder, "task.ts")], before };
  };
  const folders = ["."];
  generateTree(cwd, { memory });
  const withIndexOf = (count) => {
    const folder = `tools-${count}`;
    folders.push(folder);
    mkdirSync(join(cwd, folder));
    generateTree(join(cwd, folder), { memory, shop: { command: node, args: [SYNTHETIC, String(count)] } });
    const imports =
      'import { billingListAccount0 } from "./servers/shop/index.js"; console.log(billingListAccount0.name);';
    return { name: `the same, with an index of ${count} tools`, ...script(folder, imports) };
  };

  const peer = [binOf(installMcporter(), "mcporter"), "--config", "mcp.json"];
  const alone = script(".");
  const cases = [
    { name: "mcporter call, with its daemon", args: [...peer, "call", "memory.read_graph"] },
    { name: "call, with no session", args: [CLI, "call", "memory/read_graph", "--no-session"] },
    { name: "call, in a session", args: [CLI, "call", "memory/read_graph"] },
    { name: "exec, in a session", args: [CLI, "exec", "await servers.memory.readGraph()"] },
    { name: "run, with no session", ...alone, args: [...alone.args, "--no-session"] },
    { name: "run, in a session", ...script(".") },
    ...[20, 600, 10_000].map(withIndexOf),
  ].map((one) => ({ ...one, node }));
  try {
    for (const folder of folders) run(folder, CLI, "session", "start");
    // An exit code of 0 does not prove that a call was made.
    for (const { name, args, before } of cases) {
      before?.();
      if (!run(".", ...args).includes("Person 9")) throw new Error(`"${name}" printed no graph.`);
    }
    if (!run(".", ...peer, "daemon", "status").includes("memory")) throw new Error("mcporter's daemon is not in use.");

    const [theirs, direct, call, exec, runAlone, runShared, small, medium, large] = measure(cases, { rounds: 15, cwd });
    const ratio = (name, a, b, atMost, chart) => target(name, a.ms / b.ms, { atMost, unit: "×", chart });
    ratio("call in a session against mcporter's daemon", call, theirs, 0.4, "A call in a session: mcporter's daemon");
    ratio("exec in a session against mcporter's daemon", exec, theirs, 0.4);
    ratio("call in a session against call with none", call, direct, 0.34);
    ratio("exec in a session against call with none", exec, direct, 0.34);
    ratio("run in a session against call with none", runShared, direct, 1);
    ratio("run with an index of 600 tools against call with none", medium, direct, 1.3);
    ratio("run with an index of 10,000 tools against 20", large, small, 2);
    ratio("run with no session against call with none", runAlone, direct, 2);

    for (let i = 0; i < SCRIPTS; i++)
      run(".", CLI, "exec", `state.count = ${i}; (await servers.memory.readGraph()).entities.length + ${i}`);
    const { memoryBytes } = JSON.parse(run(".", CLI, "session", "status", "--json"));
    target(`an idle session after ${SCRIPTS} scripts`, memoryBytes / 1e6, { atMost: 300, unit: " MB" });
  } finally {
    for (const folder of folders) run(folder, CLI, "session", "stop");
    run(".", ...peer, "daemon", "stop");
    delete process.env.MCPORTER_DAEMON_DIR;
  }
}
