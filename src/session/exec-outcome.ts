import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Warn } from "../model/errors.js";
import { shorten } from "../model/text.js";
import { callReport, resultText, withoutMedia } from "../sandbox/reply.js";
import type { ScriptOutcome } from "../sandbox/script-runner.js";

/** What `exec` prints when a script has ended. */
export interface ExecOutcome {
  /** For stdout. It is absent when the script gave nothing. */
  text?: string;
  error?: string;
  exitCode: number;
  /** The tools whose output was learned. */
  learned?: string[];
}

const MOST_FILES = 100;

/** Cuts the result to `budget` characters, after saving its images and audio to files. */
export function printableOutcome(outcome: ScriptOutcome, budget: number, warn: Warn): ExecOutcome {
  const { result, error, calls } = outcome;
  if (error !== undefined) {
    const isUnreachable = calls.some(({ failure }) => failure?.exitCode === 3 && error.includes(failure.reason));
    return { error: [shorten(error, budget), ...callReport(calls)].join("\n"), exitCode: isUnreachable ? 3 : 1 };
  }
  if (result === undefined && !outcome.logs?.length)
    warn("The script returned nothing. Inside a block, such as `if` or `try`, write `return`.");
  if (result === undefined) return { exitCode: 0 };
  let folder: string | undefined;
  let count = 0;
  const value = withoutMedia(result, ({ type, data, mimeType }) => {
    if (++count > MOST_FILES) return undefined;
    folder ??= mkdtempSync(join(tmpdir(), "mcp-project-"));
    const path = join(folder, `${type}-${count}.${/\/(\w{1,8})/.exec(mimeType)?.[1] ?? "bin"}`);
    writeFileSync(path, Buffer.from(data, "base64"));
    return `[${type}: ${path}]`;
  });
  const { text, notice } = resultText(value, budget, outcome.isKept);
  if (notice) warn(notice);
  return { text, exitCode: 0 };
}

/** Passes on a script's log until it has used up `budget`, since a shell's output ends up in an agent's context too. */
export function boundedLog(
  onLog: (line: string) => void,
  budget: number,
): { write(line: string): void; end(warn: Warn): void } {
  let used = 0;
  return {
    write(line) {
      if (used < budget) onLog(shorten(line, budget - used));
      used += line.length + 1;
    },
    end(warn) {
      if (used > budget + 1)
        warn(`The log was cut from ${used} characters. Log less, return the data, or raise --max-reply.`);
    },
  };
}
