import { ProjectError } from "../model/errors.js";

const WINDOWS_PATH = /(^|=)([A-Za-z]:|\.{1,2}|\\)(\\|$)/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const OPERATOR = /\|\|?|&&|`|\$\(|(?<=^|\s)(?:\d?>>?|<|&|;)|[&;](?=\s|$)/y;
const BRACED_VARIABLE = /\$\{[^{}"']*\}/y;
const BARE_VARIABLE = /(?<=^|[\s"=:/])\$([A-Z_][A-Z\d_]*)\b/y;
const HOME = /(?<=^|\s)~(?=[\\/\s]|$)/y;

/**
 * Splits a command line into words, the same way on every system and without a shell.
 * A backslash escapes only a quote or a space, and never in a Windows path. `~` and `$NAME` become placeholders.
 */
export function splitCommand(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  let at = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const take = (length: number, piece: string): void => {
    word = (word ?? "") + piece;
    at += length;
  };

  while (at < text.length) {
    const char = text.charAt(at);
    const next = text.charAt(at + 1);
    const variable = quote === "'" ? null : (match(BRACED_VARIABLE) ?? match(BARE_VARIABLE));
    const isEscapable = quote === undefined ? /["' ]/.test(next) : quote === '"' && next === '"';
    if (char === quote) {
      quote = undefined;
      take(1, "");
    } else if (variable) {
      take(variable[0].length, variable[1] === undefined ? variable[0] : `\${${variable[1]}}`);
    } else if (char === "\\" && isEscapable && !WINDOWS_PATH.test(word ?? "")) {
      take(2, next);
    } else if (quote !== undefined) {
      take(1, char);
    } else if (char === '"' || char === "'") {
      quote = char;
      take(1, "");
    } else if (/\s/.test(char) || (char === "\\" && /[\r\n]/.test(next))) {
      if (word !== undefined) words.push(word);
      word = undefined;
      at++;
    } else {
      const operator = match(OPERATOR);
      if (operator) throw shellOperator(operator[0], at);
      take(1, word === undefined && match(HOME) ? "${userHome}" : char);
    }
  }
  if (quote !== undefined) {
    const fix = "Close it, or put the word that holds it in the other kind of quotes.";
    throw new ProjectError("usage", `The command opens a ${quote} quote and never closes it.`, fix);
  }
  if (word !== undefined) words.push(word);
  if (words.length === 0) throw noCommand();
  return words;
}

export interface ParsedCommand {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** Separates the words of a command line into leading `NAME=value` words, the program and its arguments. */
export function parseCommand(words: readonly string[]): ParsedCommand {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  if (!command) throw noCommand();
  const assignments = words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []);
  return { command, args, ...(start > 0 && { env: Object.fromEntries(assignments) }) };
}

function noCommand(): ProjectError {
  const fix = 'Give the program that starts the server, as in --stdio "node server.js".';
  return new ProjectError("usage", "The command names no program.", fix);
}

function shellOperator(operator: string, at: number): ProjectError {
  return new ProjectError(
    "usage",
    `The command holds the shell operator ${operator} at character ${at + 1}, but no shell runs it.`,
    `Quote it if it is part of an argument, or name a shell: --stdio "sh -c 'first && second'".`,
  );
}
