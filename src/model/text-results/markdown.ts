// The sandbox calls these through JSON, so they take and return only JSON and import nothing from Node.

interface Line {
  text: string;
  /** This is set for the lines of a fenced block, including its fences. */
  block?: Block;
}

interface Block {
  language: string;
  lines: string[];
}

const OPENING_FENCE = /^([ \t]*)(`{3,}(?!`|.*`)|~{3,})[ \t]*(\S*)/s;
const HEADING = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
/** CommonMark reads a fence that is indented further than this as part of the code. */
const MOST_EXTRA_INDENT = 3;

/** Returns the contents of each fenced block, or of each one in the given language. */
export function codeBlocksOf(text: unknown, language?: string): string[] {
  const blocks = new Set(markdownLines(resultText(text, "codeBlocksOf")).flatMap(({ block }) => block ?? []));
  return [...blocks]
    .filter((block) => !language || block.language === language.toLowerCase())
    .map(({ lines }) => lines.join("\n"));
}

/** Returns what is under the first `#` heading with this title, including subsections, or null if there is none. */
export function sectionOf(text: unknown, heading: string): string | null {
  const lines = markdownLines(resultText(text, "sectionOf"));
  const headings = lines.map((line) => (line.block ? undefined : headingOf(line.text)));
  const title = headingOf(heading)?.title ?? heading.trim().toLowerCase();
  const start = headings.findIndex((found) => found?.title === title);
  const level = headings[start]?.level;
  if (level === undefined) return null;
  const end = headings.findIndex((found, at) => at > start && found !== undefined && found.level <= level);
  const body = lines.slice(start + 1, end < 0 ? undefined : end).map((line) => line.text);
  // Only blank lines are dropped from the start, because indentation can line up the columns of a table.
  const first = body.findIndex((line) => line.trim() !== "");
  return body.slice(Math.max(0, first)).join("\n").trimEnd();
}

/** The helpers take `unknown`, which is the type of most tools' results, so that a script needs no cast. */
export function resultText(value: unknown, helper: string): string {
  if (typeof value === "string") return value.replace(/^\uFEFF/, "");
  const isObject = typeof value === "object" && value !== null;
  const kind = Array.isArray(value) ? "an array" : isObject ? "an object" : String(value);
  throw new TypeError(`${helper} needs a string, but was given ${kind}.`);
}

function headingOf(line: string): { level: number; title: string } | undefined {
  const [opening, marks] = HEADING.exec(line) ?? [];
  if (opening === undefined || marks === undefined) return undefined;
  const title = line
    .slice(opening.length)
    .trim()
    .replace(/[ \t]#+$/, "");
  return { level: marks.length, title: title.trimEnd().toLowerCase() };
}

function markdownLines(markdown: string): Line[] {
  let open: { block: Block; fence: string; indent: number } | undefined;
  return markdown.split(/\r?\n/).map((text): Line => {
    if (!open) {
      const [, indent = "", fence, language = ""] = OPENING_FENCE.exec(text) ?? [];
      if (fence) open = { block: { language: language.toLowerCase(), lines: [] }, fence, indent: indent.length };
      return { text, block: open?.block };
    }
    const { block, fence } = open;
    const indent = text.length - text.trimStart().length;
    const isFence = /^(`+|~+)$/.test(text.trim()) && text.startsWith(fence, indent);
    if (isFence && indent <= open.indent + MOST_EXTRA_INDENT) open = undefined;
    else block.lines.push(text.slice(Math.min(indent, open.indent)));
    return { text, block };
  });
}
