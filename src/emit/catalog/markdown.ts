import { GENERATED_MARK } from "../../model/output.js";
import { oneLine, printable } from "../../model/text.js";

const MARKDOWN_MARK = `<!-- ${GENERATED_MARK} -->`;

/** Escapes text for use within a line. Underscores inside a word are harmless, so they are left to save tokens. */
export function inlineText(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

function backticksAround(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

export function inlineCode(text: string): string {
  const line = oneLine(text);
  const fence = backticksAround(line, 1);
  return fence.length === 1 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

export function codeBlock(text: string, language: string): string {
  const body = printable(text);
  const fence = backticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

export function page(title: string, ...blocks: (string | undefined)[]): string {
  return `${[`${MARKDOWN_MARK}\n# ${title}`, ...blocks.filter(Boolean)].join("\n\n")}\n`;
}
