import { deepStrictEqual } from "node:assert";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { plot } from "../chart.mjs";
import { CLI, inRepository, referenceServer, target } from "../measure.mjs";
import { connect, memoryEntry } from "../servers.mjs";
import contacts from "../tasks/contacts.mjs";
import summary from "../tasks/summary.mjs";
import weather from "../tasks/weather.mjs";

const SKILL = ".claude/skills/tools";

const count = (texts) => texts.reduce((sum, text) => sum + countTokens(text), 0);
const total = (parts) => Object.values(parts).reduce((sum, part) => sum + part);
const countSteps = (steps) => count(steps.flatMap(({ command, output }) => [command, output]));
const cat = (cwd, path) => ({ command: `cat ${path}`, output: readFileSync(join(cwd, path), "utf8") });
const skillTokens = (cwd) => countSteps([cat(cwd, `${SKILL}/SKILL.md`)]);

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** What an agent would read and write for each task, by direct calls and by scripts. No model takes part. */
export default async function tokens(cwd) {
  const data = join(cwd, "data");
  mkdirSync(data);
  const entries = {
    everything: { command: process.execPath, args: [referenceServer("everything")] },
    filesystem: { command: process.execPath, args: [referenceServer("filesystem"), data] },
    memory: memoryEntry(join(data, "graph.jsonl")),
  };
  generateWithSkill(cwd, entries);
  const clients = {};
  try {
    for (const [name, entry] of Object.entries(entries)) clients[name] = await connect(entry);
    for (const task of [contacts, weather, summary]) {
      const direct = await onFreshData(data, task, () => byCalls(task, clients));
      const ours = await onFreshData(data, task, () => byScripts(task, cwd));
      deepStrictEqual([ours.answer, ours.files], [direct.answer, direct.files], `${task.name}: the two paths differ`);

      const sum = total(ours.parts);
      const least = total({ ...direct.parts, schemas: direct.usedSchemas });
      console.log(`${task.name}: ${task.prompt}`);
      console.log(`  direct calls ${total(direct.parts)}`, JSON.stringify(direct.parts));
      console.log(`  direct calls, with only the schemas used ${least}`);
      console.log(`  scripts ${sum}`, JSON.stringify(ours.parts));
      for (const command of ours.followUps) console.log(`  follow-up: ${command}`);
      plot(`Tokens, ${task.name}: direct calls, every schema`, sum / total(direct.parts));
      plot(`Tokens, ${task.name}: direct calls, only the schemas used`, sum / least);
    }
  } finally {
    await Promise.all(Object.values(clients).map((client) => client.close()));
    shell(cwd, "session", "stop");
  }
  await skillAndSearch(cwd, process.env.BENCH_SERVERS ? savedServers(process.env.BENCH_SERVERS) : entries);
}

/** Runs a path on the task's own files, and adds the files that it leaves to its result. */
async function onFreshData(data, task, path) {
  for (const name of readdirSync(data)) rmSync(join(data, name));
  for (const [name, content] of Object.entries(task.files)) writeFileSync(join(data, name), content);
  const result = await path();
  return { ...result, files: readdirSync(data).map((name) => [name, readFileSync(join(data, name), "utf8")]) };
}

/** Counts the least that a host sends: no output schemas or annotations, and a result's text but not its structured copy. */
async function byCalls(task, clients) {
  const schemas = new Map();
  for (const [server, client] of Object.entries(clients)) {
    for (const { name, description, inputSchema } of (await client.listTools()).tools)
      schemas.set(`${server}/${name}`, JSON.stringify({ name, description, inputSchema }));
  }
  const instructions = Object.values(clients).map((client) => client.getInstructions() ?? "");
  const [used, calls, results] = [new Set(), [], []];
  const answer = await task.direct(async (server, name, input) => {
    const request = { name, arguments: input };
    const { content, isError } = await clients[server].callTool(request);
    const text = content.map((block) => block.text).join("\n");
    if (isError) throw new Error(text);
    used.add(schemas.get(`${server}/${name}`));
    calls.push(JSON.stringify(request));
    results.push(text);
    return text;
  });
  const parts = {
    schemas: count([...schemas.values(), ...instructions]),
    calls: count(calls),
    results: count(results),
  };
  return { answer: answer.trim(), parts, usedSchemas: count([...used]) };
}

/** Counts the skill, one search, whatever it takes to see the tools that the search missed, and each `exec`. */
function byScripts({ queries, scripts }, cwd) {
  const search = shell(cwd, "search", ...queries);
  const followUps = [];
  const seen = () => [search, ...followUps].map(({ output }) => output).join("\n");
  const needed = [...scripts.join("\n").matchAll(/servers\.(\w+)\.(\w+)\(/g)];
  // An agent can search for a tool by name only once it has seen that name.
  for (const [, server, tool] of needed) {
    if (new RegExp(`\\b${tool}\\b`).test(seen())) continue;
    for (const path of ["servers/catalog.md", `servers/${server}/catalog.md`])
      if (!followUps.some(({ command }) => command === `cat ${path}`)) followUps.push(cat(cwd, path));
  }
  for (const [call, , tool] of needed) {
    if (!seen().includes(call)) followUps.push(shell(cwd, "search", tool, "--limit", "1"));
    if (!seen().includes(call)) throw new Error(`No search shows ${call}).`);
  }
  const runs = scripts.map((script) => shell(cwd, "exec", script));
  const parts = {
    skill: skillTokens(cwd),
    search: countSteps([search]),
    followUps: countSteps(followUps),
    scripts: count(runs.map(({ command }) => command)),
    output: count(runs.map(({ output }) => output)),
  };
  return { answer: runs.at(-1).output.trim(), parts, followUps: followUps.map(({ command }) => command) };
}

/** What an agent has spent before its first call, with each server alone in a tree. */
async function skillAndSearch(parent, entries) {
  console.log("\nThe skill and one search, with one query and with three:");
  const [withOne, withThree] = [[], []];
  for (const [name, entry] of Object.entries(entries)) {
    const cwd = join(parent, "alone", name);
    mkdirSync(cwd, { recursive: true });
    generateWithSkill(cwd, { [name]: entry });
    const queries = await sampleQueries(entry);
    const skill = skillTokens(cwd);
    const cost = (...words) => skill + countSteps([shell(cwd, "search", ...words)]);
    withOne.push(median(queries.map((query) => cost(query))));
    withThree.push(cost(...queries));
    console.log(`  ${name.padEnd(24)}${withOne.at(-1)} and ${withThree.at(-1)}, of which the skill is ${skill}`);
  }
  console.log(`  one query: median ${median(withOne)}, maximum ${Math.max(...withOne)}`);
  console.log(`  three queries: median ${median(withThree)}, maximum ${Math.max(...withThree)}`);
  target("the skill and one search, median over servers", median(withOne), { atMost: 700, unit: " tokens" });
}

/** The opening words of the descriptions of the first, middle and last tools, so that any server has queries that match. */
async function sampleQueries(entry) {
  const client = await connect(entry);
  const { tools } = await client.listTools().finally(() => client.close());
  return [tools[0], tools[tools.length >> 1], tools.at(-1)].map(({ name, description }) =>
    (description?.match(/\p{L}+/gu) ?? ["use", name]).slice(0, 6).join(" "),
  );
}

/** An entry for each saved `tools/list` result in the folder, named after its file. */
function savedServers(folder) {
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  if (files.length === 0) throw new Error(`BENCH_SERVERS names ${folder}, which has no .json file.`);
  const replay = inRepository("fixtures/servers/from-file.mjs");
  return Object.fromEntries(
    files.map((file) => [
      basename(file, ".json"),
      { command: process.execPath, args: [replay, resolve(folder, file)] },
    ]),
  );
}

function generateWithSkill(cwd, mcpServers) {
  writeFileSync(join(cwd, "mcp.json"), JSON.stringify({ mcpServers }));
  shell(cwd, "--config", "mcp.json", "--skill", SKILL);
}

/** Runs the CLI, and gives the command as an agent would type it and all that it prints. */
function shell(cwd, ...args) {
  const command = `npx mcp-project ${args.map((arg) => (/^[\w-]+$/.test(arg) ? arg : `'${arg}'`)).join(" ")}`;
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
  return { command, output: stdout + stderr };
}
