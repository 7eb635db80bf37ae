import type { Notes } from "../../schema/types/type-node.js";

export const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;

const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
/** Matches the first character of a directive, such as `@ts-ignore`, that tools obey even inside a doc comment. */
const DIRECTIVE = /[@#](?=ts-|jsx|internal|__[A-Z]| ?source(?:Mapping)?URL)/gi;

/** Escapes a server's text so that it cannot end the comment, act as a directive or hide characters. */
function commentLine(text: string): string {
  return text.replace(UNPRINTABLE, " ").replaceAll("*/", "*\\/").replace(DIRECTIVE, "$&\\").trimEnd();
}

/** Prints a doc comment with its trailing newline, or an empty string if the notes are empty. */
export function docComment(notes: Notes | undefined, indent = ""): string {
  if (!notes) return "";
  const prose = notes.paragraphs.join("\n").trim();
  const separator = LINE_BREAK.test(prose) ? "\n" : " ";
  const text = [prose, notes.tags.join(" ")].join(separator).trim();
  if (!text) return "";
  const lines = text.split(LINE_BREAK).map(commentLine);
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} *${line && " "}${line}\n`).join("")}${indent} */\n`;
}
