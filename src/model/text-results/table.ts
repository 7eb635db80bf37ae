import { codeBlocksOf, resultText } from "./markdown.js";

/** The first row names the columns. */
type Rows = string[][];

const DELIMITERS = new Map([
  ["tsv", "\t"],
  ["csv", ","],
]);
const RULE_CHARACTERS = /^[-=:+| \t\u2500-\u257F]+$/;
const DASHES = /[-=─═]+/g;
const BAR = /[|│]/;
const ROW_COUNT = /^\(\d+ rows?( affected)?\)$/;
/** Short rows are filled with empty cells. Without a limit, a small text with a wide header could fill the memory. */
const MOST_MISSING_CELLS = 1_000_000;

/**
 * Returns the rows of the first table, keyed by column. It recognises Markdown, CSV, TSV and what SQL shells print.
 * `format` is for CSV or TSV that cannot be recognised, because it has one column or rows of different lengths.
 */
export function tableOf(text: unknown, format?: "csv" | "tsv"): Record<string, string>[] {
  const whole = resultText(text, "tableOf");
  if (format) {
    const delimiter = DELIMITERS.get(format);
    if (!delimiter) throw new TypeError(`The format of tableOf is "csv" or "tsv", not ${JSON.stringify(format)}.`);
    return recordsOf(delimitedRows(whole, delimiter));
  }
  const rows = evenRows(whole) ?? ruledRows(whole.split(/\r?\n/)) ?? codeBlocksOf(whole).map(evenRows).find(Boolean);
  if (rows) return recordsOf(rows);
  const fix = 'If it is CSV or TSV, pass "csv" or "tsv" as the second argument.';
  throw new Error(`tableOf found no table in the text that starts ${JSON.stringify(whole.slice(0, 80))}. ${fix}`);
}

/** Every cell is kept: a column with no name is named by its position, and a repeated name gets a number. */
function recordsOf([header = [], ...rows]: Rows): Record<string, string>[] {
  const width = rows.reduce((most, row) => Math.max(most, row.length), header.length);
  const missing = rows.reduce((sum, row) => sum + Math.max(0, header.length - row.length), 0);
  if (missing > MOST_MISSING_CELLS)
    throw new RangeError(`The rows of this table lack ${missing} cells that its header names.`);
  const uses = new Map<string, number>();
  const names = Array.from({ length: width }, (_, at) => {
    const wanted = header[at]?.trim() || `column${at + 1}`;
    let name = wanted;
    while (uses.has(name)) {
      const use = (uses.get(wanted) ?? 1) + 1;
      uses.set(wanted, use);
      name = `${wanted}_${use}`;
    }
    uses.set(name, 1);
    return name;
  });
  // Object.fromEntries makes `__proto__` an ordinary key, which assignment would not.
  return rows.map((row) =>
    Object.fromEntries(names.slice(0, Math.max(header.length, row.length)).map((name, at) => [name, row[at] ?? ""])),
  );
}

/** Text is taken for CSV or TSV only if all its rows have the same number of cells, and more than one. */
function evenRows(text: string): Rows | undefined {
  for (const delimiter of DELIMITERS.values()) {
    const rows = delimitedRows(text, delimiter);
    const width = rows[0]?.length ?? 0;
    if (width > 1 && rows.every((row) => row.length === width)) return rows;
  }
  return undefined;
}

/** Reads RFC 4180 and skips blank lines. A quote that does not enclose a whole cell is ordinary text. */
function delimitedRows(text: string, delimiter: string): Rows {
  const endsCell = (at: number): boolean =>
    at >= text.length || text[at] === delimiter || text[at] === "\n" || text.startsWith("\r\n", at);
  const rows: Rows = [];
  let row: string[] = [];
  for (let start = 0; start <= text.length;) {
    let end = text[start] === '"' ? afterClosingQuote(text, start) : 0;
    const isQuoted = end > 0 && endsCell(end);
    if (!isQuoted) for (end = start; !endsCell(end);) end++;
    row.push(isQuoted ? text.slice(start + 1, end - 1).replaceAll('""', '"') : text.slice(start, end));
    if (text[end] !== delimiter) {
      if (row.length > 1 || end > start) rows.push(row);
      row = [];
    }
    start = end + (text[end] === "\r" ? 2 : 1);
  }
  return rows;
}

/** Returns 0 if the quote is never closed. */
function afterClosingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at + 1;
}

function isRule(line = ""): boolean {
  return RULE_CHARACTERS.test(line) && line.search(DASHES) >= 0;
}

/** Reads the first table that has a rule under its header, such as `|---|---|`, `----+----` or `----  ----`. */
function ruledRows(lines: string[]): Rows | undefined {
  for (const [at, rule] of lines.entries()) {
    const above = lines[at - 1] ?? "";
    if (!isRule(rule) || above.trim() === "" || isRule(above)) continue;
    // A border is no header's rule, even where a sentence comes directly before it.
    const isBoxed = /^\s*[+\u2501-\u257F]/.test(rule);
    if (isBoxed && !BAR.test(above)) continue;
    if (BAR.test(rule) && BAR.test(above) && !rule.includes("+")) return markdownRows(above, lines.slice(at + 1));
    const rows = alignedRows(lines, at, isBoxed);
    if (rows) return rows;
  }
  return undefined;
}

function markdownRows(header: string, rest: string[]): Rows {
  const end = rest.findIndex((line) => !line.includes("|"));
  return [header, ...rest.slice(0, end < 0 ? undefined : end)].map((line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|")),
  );
}

/** Reads what SQL shells print. They escape nothing, so the rule's runs of dashes say where the columns are. */
function alignedRows(lines: string[], ruleAt: number, isBoxed: boolean): Rows | undefined {
  const rule = lines[ruleAt] ?? "";
  const starts = [...rule.matchAll(DASHES)].map(({ index }) => index);
  const hasBars = isBoxed || /[+┼]/.test(rule);
  const isRow = (line: string | undefined): boolean => {
    if (!line || line.startsWith("```") || ROW_COUNT.test(line.trim())) return false;
    return isBoxed ? BAR.test(line) || isRule(line) : starts.length > 1 || !isRule(line);
  };
  let end = ruleAt + 1;
  while (isRow(lines[end])) end++;
  // One run of dashes is also how Markdown underlines a heading, so only a count of rows makes it a table.
  const hasCount = lines.slice(end, end + 2).some((line) => ROW_COUNT.test(line.trim()));
  if (starts.length === 1 && !isBoxed && !hasCount) return undefined;

  const cellsOf = (line: string): string[] => {
    // Splitting at the bars is tried first, because wide characters shift the positions.
    const pieces = line.split(BAR);
    const cells = isBoxed ? pieces.slice(1, -1) : pieces;
    if (hasBars && cells.length === starts.length) return cells.map((cell) => cell.trim());
    const characters = [...(isBoxed ? line.trimEnd().slice(0, -1) : line)];
    return starts.slice(0, characters.length).map((start, at) => {
      const next = starts[at + 1];
      return characters
        .slice(start, next && next - 1)
        .join("")
        .trim();
    });
  };
  const isBorder = (line: string): boolean => isBoxed && !/^\s*[|│]/.test(line) && isRule(line);
  const body = lines.slice(ruleAt + 1, end).filter((line) => !isBorder(line));
  return [lines[ruleAt - 1] ?? "", ...body].map(cellsOf);
}
