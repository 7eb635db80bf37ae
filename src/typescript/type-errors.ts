import { relative } from "node:path";
import { ProjectError } from "../model/errors.js";
import { counted, shellWord } from "../model/text.js";

export interface TypeProblem {
  file: string;
  line: number;
  column: number;
  /** The compiler's number for it, as in TS2345. */
  code: number;
  message: string;
  /** The tool, as `server/function`, whose learned type the error is about. */
  learnedFrom?: string;
}

const PROBLEMS_SHOWN = 10;
const MESSAGE_CHARACTERS = 600;

export function typeCheckError(problems: TypeProblem[]): ProjectError {
  const shown = problems.slice(0, PROBLEMS_SHOWN);
  const reason = [
    `The script has ${counted(problems.length, "type error")}, so nothing was run.`,
    ...shown.map(formatProblem),
    ...(problems.length > shown.length ? [`… and ${problems.length - shown.length} more.`] : []),
  ];
  const fixes = ["Fix the script, or skip the check with --no-check."];
  for (const tool of new Set(shown.flatMap(({ learnedFrom }) => learnedFrom ?? []))) {
    fixes.unshift(
      `The type of ${tool} was learned from earlier results. Extend it with --learn, drop it with mcp-project forget ${shellWord(tool)}, or give your own as <T>: await ${tool.split("/").at(-1)}<{ id: string }>(input).`,
    );
  }
  if (shown.some(({ message, learnedFrom }) => !learnedFrom && /type 'unknown'/i.test(message))) {
    fixes.unshift(
      "A tool that declares no output returns unknown. Run once with --learn, or name its type: await tool<{ id: string }>(input).",
    );
  }
  return new ProjectError("type-check", reason.join("\n"), fixes.join("\n"));
}

export function formatProblem({ file, line, column, code, message }: TypeProblem): string {
  const text = message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS)}…` : message;
  return `${relative(".", file)}:${line}:${column} - TS${code}: ${text}`;
}
