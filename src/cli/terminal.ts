import { SHAPES_FILE } from "../model/shapes.js";
import { writeJson } from "../model/parse-json.js";
import { oneLine, printable, shorten } from "../model/text.js";
import type { LoadFailure } from "../project/load/load-sources.js";

const CLEAR_LINE = "\r\u001b[K";
let isShowingProgress = false;

/** Prints a result on stdout. Control codes are removed for a terminal, but piped text keeps every byte. */
export function print(text: string): void {
  clearProgress();
  const shown = process.stdout.isTTY ? printable(text) : text;
  process.stdout.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

export function printJson(value: unknown): void {
  print(writeJson(value ?? null, 2));
}

/** Prints anything that is not the result on stderr. */
export function note(text: string): void {
  clearProgress();
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

export function printError(message: string): void {
  note(`error: ${message.replaceAll("\n", "\n  ")}`);
}

/** Shows one line that is rewritten in place, and nothing when stderr is not a terminal. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  process.stderr.write(CLEAR_LINE + shorten(oneLine(text), (process.stderr.columns || 80) - 1));
  isShowingProgress = true;
}

export function clearProgress(): void {
  if (isShowingProgress) process.stderr.write(CLEAR_LINE);
  isShowingProgress = false;
}

/** Aligns all but the last cell of each row. With a `width`, the last is cut to fit. */
export function columns(rows: readonly string[][], width = Infinity): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, cell.length)));
  const line = (row: string[]): string => {
    const padded = row.slice(0, -1).map((cell, i) => `${cell.padEnd(widths[i] ?? 0)}  `);
    const lead = padded.join("");
    return (lead + shorten(row.at(-1) ?? "", Math.max(24, width - lead.length))).trimEnd();
  };
  return rows.map(line).join("\n");
}

export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}

/** Prints each failure, and gives the exit code: 0 where there is none. */
export function reportFailures(failures: readonly LoadFailure[]): number {
  for (const { name, error } of failures) {
    printError(name === undefined || error.reason.includes(name) ? error.message : `${name}: ${error.message}`);
  }
  return Math.max(0, ...failures.map(({ error }) => error.exitCode));
}

export function failuresAsJson(failures: readonly LoadFailure[]): object[] {
  return failures.map(({ name, label, error }) => ({
    server: name ?? label,
    code: error.code,
    message: error.message,
  }));
}

export function noteLearned(tools: readonly string[]): void {
  note(
    tools.length > 0
      ? `Learned the output of ${shorten(tools.join(", "), 400)}. Commit ${SHAPES_FILE} with the tree.`
      : "Nothing new was learned: each tool that answered declares its output, or fits the shape that is known.",
  );
}
