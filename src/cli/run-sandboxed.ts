import { createInterface } from "node:readline/promises";
import { readText } from "../platform/disk.js";
import type { Ask } from "../model/elicitation.js";
import { printable } from "../model/text.js";
import { recordShapes } from "../project/learn/record-shapes.js";
import { checkInWorker, locate } from "../run/run-script.js";
import { sandboxProgram } from "../sandbox/link-script.js";
import { openClient } from "../project/open-client.js";
import { SandboxExecutor } from "../sandbox/engine/executor.js";
import { qualifiedNames } from "../search/filter.js";
import { callReport } from "../sandbox/reply.js";
import { ScriptRunner } from "../sandbox/script-runner.js";
import { Toolbox } from "../sandbox/toolbox.js";
import { has, type Arguments } from "./arguments.js";
import { contextOf, serversOf } from "./common-arguments.js";
import { noteLearned } from "./learning.js";
import { limitsOf, policyOf } from "./serve-arguments.js";
import { print, printError, printJson, warn } from "./terminal.js";

/** `run --sandbox`. A script either imports from the tree, or uses `servers` as one for `execute` does. */
export async function runSandboxed(script: string, args: Arguments): Promise<number> {
  const path = locate(script);
  const context = contextOf(args);
  const read = await serversOf(args, context);
  const { client, takeObservations } = await openClient(read, policyOf(args), context);
  const runner = new ScriptRunner(new Toolbox(read.servers, read.all), client, new SandboxExecutor(limitsOf(args)));
  const source = readText(path, "script");
  const isModule = /^(import\b|export (?!default))/m.test(source);
  const selected = new Set(qualifiedNames(read.servers));
  const leftOut = qualifiedNames(read.all).filter((name) => !selected.has(name));
  const code = isModule ? sandboxProgram(path, context.treeDir, leftOut) : source;
  if (!has(args, "no-check")) await (isModule ? checkInWorker(path, has(args, "learn")) : runner.check(code, leftOut));

  const canAsk = process.stdin.isTTY && has(args, "confirm");
  if (has(args, "confirm") && !canAsk)
    warn("There is no terminal to ask in, so a call that needs confirmation is refused.");
  const asking = canAsk ? { onElicit: askInTerminal(), elicitModes: ["form" as const] } : {};
  const { result, error, calls } = await runner
    .run(code, { signal: new AbortController().signal, ...asking }, print)
    .finally(() => client.close());
  if (has(args, "learn")) noteLearned(await recordShapes(context.treeDir, takeObservations(), warn));
  if (error !== undefined) printError([error, ...callReport(calls)].join("\n"));
  else if (!isModule && typeof result === "string") print(result);
  else if (!isModule && result !== undefined) printJson(result);
  return error === undefined ? 0 : 1;
}

/** One question at a time, and only those that a yes or no answers. */
function askInTerminal(): Ask {
  let turn: Promise<unknown> = Promise.resolve();
  return ({ message, requestedSchema }) => {
    const answer = turn.then(async (): ReturnType<Ask> => {
      if (Object.keys(requestedSchema?.properties ?? {}).length > 0) return { action: "decline" };
      const terminal = createInterface({ input: process.stdin, output: process.stderr });
      const typed = await terminal.question(`${printable(message)} [y/N] `).finally(() => terminal.close());
      return /^y(es)?$/i.test(typed.trim()) ? { action: "accept", content: {} } : { action: "decline" };
    });
    turn = answer.catch(() => {});
    return answer;
  };
}
