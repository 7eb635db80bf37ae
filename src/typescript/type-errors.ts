import { relative } from "node:path";
import { ProjectError } from "../model/errors.js";
import { counted } from "../model/text.js";

export interface TypeFault {
  file: string;
  line: number;
  column: number;
  /** The compiler's number for it, as in TS2345. */
  code: number;
  message: string;
}

const FAULTS_SHOWN = 10;
const MESSAGE_CHARACTERS = 600;

export function typeCheckError(faults: TypeFault[]): ProjectError {
  const shown = faults.slice(0, FAULTS_SHOWN);
  const reason = [
    `The script has ${counted(faults.length, "type error")}, so nothing was run.`,
    ...shown.map(formatFault),
    ...(faults.length > shown.length ? [`… and ${faults.length - shown.length} more.`] : []),
  ];
  const mend = ["Mend the script, or skip the check with --no-check."];
  if (shown.some(({ message }) => /type 'unknown'/i.test(message))) {
    mend.unshift(
      "A tool that declares no output returns unknown. Run once with --learn, or name its type: await tool<{ id: string }>(input).",
    );
  }
  return new ProjectError("type-check", reason.join("\n"), mend.join("\n"));
}

export function formatFault({ file, line, column, code, message }: TypeFault): string {
  const text = message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS)}…` : message;
  return `${relative(".", file)}:${line}:${column} - TS${code}: ${text}`;
}
