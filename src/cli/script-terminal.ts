import type { Ask } from "../model/elicitation.js";
import { printable } from "../model/text.js";
import { note, print, warn } from "./terminal.js";

/** How a script in the sandbox reaches the user. */
export interface ScriptTerminal {
  /** It is absent when nothing needs confirmation, or nobody can be asked. */
  ask?: Ask;
  log(line: string): void;
  /** Prints any log lines that were held back. */
  release(): void;
}

export function scriptTerminal(confirm: readonly string[] | undefined): ScriptTerminal {
  if (confirm && process.stdin.isTTY) return askingTerminal();
  if (confirm) warn("There is no terminal to ask in, so a call that needs confirmation is refused.");
  return { log: print, release: () => {} };
}

/**
 * Asks one question at a time, and declines any that needs more than a yes or a no. The script's log is held back
 * while a question is open, so that it cannot push the question off the screen or pose as part of it.
 */
function askingTerminal(): ScriptTerminal {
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
    const { createInterface } = await import("node:readline/promises");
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
