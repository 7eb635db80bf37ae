import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";

export const PRINT_WIDTH = 120;

/** Characters per prettier run. Batches spread its fixed cost per run, and the limit bounds its memory. */
const BATCH_LENGTH = 16_000;
const OPTIONS = { parser: "babel-ts", plugins: [babel, estree], printWidth: PRINT_WIDTH };

const TERM = String.raw`(?:\w+(?:\[\])*|"[\w ./:+-]*"|Record<string, unknown>)`;
const PLAIN_MEMBER = new RegExp(String.raw`^(\w+\??: )(?:(${TERM})|\((${TERM}(?: \| ${TERM})+)\))$`);
const COMMENT_PLACEHOLDER = /^\$\d+;$/;
/** Longer members go through prettier, because once indented they might exceed the print width. */
const MAX_PLAIN_LENGTH = 80;
const PLACEHOLDER = "_;";

/** Formats statements, which must contain no blank line. One that prettier rejects yields an Error in its place. */
export async function formatStatements(statements: string[]): Promise<(string | Error)[]> {
  const batches: string[][] = [];
  let length = Infinity;
  for (const statement of statements) {
    if (length > BATCH_LENGTH) {
      batches.push([]);
      length = 0;
    }
    batches.at(-1)?.push(statement);
    length += statement.length;
  }
  const results = [];
  for (const batch of batches) results.push(await formatBatch(batch));
  return results.flat();
}

async function formatBatch(batch: string[]): Promise<(string | Error)[]> {
  try {
    const { code, runs } = foldPlainMembers(batch.join("\n\n"));
    const formatted = unfoldPlainMembers(await formatCode(code), runs);
    return formatted.trimEnd().split("\n\n");
  } catch (error) {
    if (batch.length === 1) return [error instanceof Error ? error : new Error(String(error))];
    return (await Promise.all(batch.map((statement) => formatBatch([statement])))).flat();
  }
}

export function formatCode(code: string): Promise<string> {
  return format(code, OPTIONS);
}

/**
 * Replaces each run of simple members, such as `id?: string`, with one placeholder. Prettier would only indent them and
 * add a semicolon, so hiding them saves most of its work.
 */
function foldPlainMembers(code: string): { code: string; runs: string[][] } {
  const lines: string[] = [];
  const runs: string[][] = [];
  for (const line of code.split("\n")) {
    const member = plainMember(line);
    if (member === undefined) lines.push(line);
    else if (lines.at(-1) === PLACEHOLDER) runs.at(-1)?.push(member);
    else {
      lines.push(PLACEHOLDER);
      runs.push([member]);
    }
  }
  return { code: lines.join("\n"), runs };
}

function unfoldPlainMembers(formatted: string, runs: string[][]): string {
  let next = 0;
  return formatted.replace(/^( *)_;$/gm, (_, indent: string) => indent + runs[next++]?.join(`\n${indent}`));
}

function plainMember(line: string): string | undefined {
  if (COMMENT_PLACEHOLDER.test(line)) return line;
  const match = line.length <= MAX_PLAIN_LENGTH ? PLAIN_MEMBER.exec(line) : null;
  return match ? `${match[1]}${match[2] ?? match[3]};` : undefined;
}
