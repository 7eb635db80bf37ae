import { createInterface } from "node:readline/promises";
import type { Project } from "../library/project.js";
import type { Ask } from "../model/elicitation.js";
import { printable } from "../model/text.js";
import { recordShapes } from "../project/learn/record-shapes.js";
import { checkTypes } from "../run/check.js";
import type { Script } from "../run/script.js";
import { sandboxProgram } from "../sandbox/link-script.js";
import { qualifiedNames } from "../search/filter.js";
import { callReport } from "../sandbox/reply.js";
import { note, noteLearned, print, printError, printJson, warn } from "./terminal.js";

/** Runs a script for `run --sandbox`. It either imports from the tree, or uses the global `servers` as in code mode. */
export async function runSandboxed(
  script: Script,
  project: Project,
  { check, learn = false }: { check: boolean; learn?: boolean },
): Promise<number> {
  const { path, text: source } = script;
  const { treeDir, confirm } = project.config;
  const read = await project.read();
  const open = await project.openClient(read, { validate: true, learn });
  const runner = await project.runnerOf(read, open);
  const isModule = /^(import\b|export (?!default))/m.test(source);
  const selected = new Set(qualifiedNames(read.servers));
  const leftOut = qualifiedNames(read.all).filter((name) => !selected.has(name));
  const code = isModule ? sandboxProgram(path, treeDir, leftOut, check, source) : source;
  if (check) await (isModule ? checkTypes(script, learn) : runner.check(code, { leftOut }));

  const canAsk = process.stdin.isTTY && confirm;
  if (confirm && !canAsk) warn("There is no terminal to ask in, so a call that needs confirmation is refused.");
  const terminal = canAsk ? askingTerminal() : undefined;
  const asking = terminal ? { onElicit: terminal.ask, elicitModes: ["form" as const] } : {};
  const { result, error, calls } = await runner
    .run(code, asking, terminal?.log ?? print)
    .finally(() => open.client.close());
  terminal?.release();
  if (learn) noteLearned(await recordShapes(treeDir, open.takeObservations(), warn));
  if (error !== undefined) printError([error, ...callReport(calls)].join("\n"));
  else if (!isModule && typeof result === "string") print(result);
  else if (!isModule && result !== undefined) printJson(result);
  return error === undefined ? 0 : 1;
}

/**
 * Asks one question at a time, and declines any that needs more than a yes or a no. The script's log is held back
 * while a question is open, so that it cannot push the question off the screen or pose as part of it.
 */
function askingTerminal(): { ask: Ask; log: (line: string) => void; release: () => void } {
  let turn: Promise<unknown> = Promise.resolve();
  let held: string[] | undefined;
  const release = (): void => {
    for (const line of held ?? []) print(line);
    held = undefined;
  };
  const askNow: Ask = async ({ message, requestedSchema }) => {
    if (Object.keys(requestedSchema?.properties ?? {}).length > 0) return { action: "decline" };
    held = [];
    // The message is not part of the prompt, which readline redraws and can cut when it is taller than the screen.
    note(message);
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const typed = await terminal.question("[y/N] ").finally(() => (terminal.close(), release()));
    return /^y(es)?$/i.test(typed.trim()) ? { action: "accept", content: {} } : { action: "decline" };
  };
  return {
    release,
    ask(question) {
      const answer = turn.then(() => askNow(question));
      turn = answer.catch(() => {});
      return answer;
    },
    // Control characters are removed even from piped output, which may still end on the terminal that asks.
    log: (line) => void (held ? held.push(printable(line)) : print(printable(line))),
  };
}
