import { createInterface } from "node:readline/promises";
import { readText } from "../platform/disk.js";
import type { Project } from "../library/project.js";
import type { Ask } from "../model/elicitation.js";
import { printable } from "../model/text.js";
import { recordShapes } from "../project/learn/record-shapes.js";
import { checkInWorker, locate } from "../run/run-script.js";
import { sandboxProgram } from "../sandbox/link-script.js";
import { qualifiedNames } from "../search/filter.js";
import { callReport } from "../sandbox/reply.js";
import { noteLearned, print, printError, printJson, warn } from "./terminal.js";

/** Runs a script for `run --sandbox`. It either imports from the tree, or uses the global `servers` as in code mode. */
export async function runSandboxed(
  script: string,
  project: Project,
  { check, learn = false }: { check: boolean; learn?: boolean },
): Promise<number> {
  const path = locate(script);
  const { treeDir, confirm } = project.config;
  const read = await project.read();
  const open = await project.openClient(read, { validate: true, learn });
  const runner = await project.runnerOf(read, open);
  const source = readText(path, "script");
  const isModule = /^(import\b|export (?!default))/m.test(source);
  const selected = new Set(qualifiedNames(read.servers));
  const leftOut = qualifiedNames(read.all).filter((name) => !selected.has(name));
  const code = isModule ? sandboxProgram(path, treeDir, leftOut) : source;
  if (check) await (isModule ? checkInWorker(path, learn) : runner.check(code, leftOut));

  const canAsk = process.stdin.isTTY && confirm;
  if (confirm && !canAsk) warn("There is no terminal to ask in, so a call that needs confirmation is refused.");
  const asking = canAsk ? { onElicit: askInTerminal(), elicitModes: ["form" as const] } : {};
  const { result, error, calls } = await runner.run(code, asking, print).finally(() => open.client.close());
  if (learn) noteLearned(await recordShapes(treeDir, open.takeObservations(), warn));
  if (error !== undefined) printError([error, ...callReport(calls)].join("\n"));
  else if (!isModule && typeof result === "string") print(result);
  else if (!isModule && result !== undefined) printJson(result);
  return error === undefined ? 0 : 1;
}

/** Asks one question at a time, and declines any that needs more than a yes or a no. */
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
