import { SEVERITIES, type Change, type Severity } from "../model/change.js";
import { counted, oneLine, shorten } from "../model/text.js";
import { inlineCode, inlineText } from "../emit/catalog/markdown.js";

/** The formatting that differs between the plain-text and the Markdown report. */
interface Style {
  heading(text: string): string;
  item: string;
  detail: string;
  code(text: string): string;
  prose(text: string): string;
}

const TEXT: Style = { heading: (text) => text, item: "  ", detail: "      ", code: oneLine, prose: oneLine };
const MARKDOWN: Style = {
  heading: (text) => `### ${text}\n`,
  item: "- ",
  detail: "  - ",
  code: inlineCode,
  // In a pull request, a bare @name would notify someone.
  prose: (text) => inlineText(text).replace(/@/g, "@\u200b"),
};
const TITLES: Record<Severity, string> = { breaking: "Breaking", review: "To review", compatible: "Compatible" };
const NAMES_SHOWN = 3;
const PLACES_SHOWN = 20;
const TEXT_SHOWN = 240;
const TEXT_BEFORE = 30;
/** GitHub refuses a comment of more than 65,536 characters. */
const MARKDOWN_PER_SECTION = 20_000;

/** Prints the changes for a terminal, with at most `mostLines` entries in each section. */
export function changesText(changes: readonly Change[], mostLines = Infinity): string {
  return report(changes, TEXT, (entries) => entries.slice(0, mostLines));
}

export function changesMarkdown(changes: readonly Change[]): string {
  return report(changes, MARKDOWN, (entries) => {
    let size = 0;
    return entries.filter((entry) => (size += entry.length) <= MARKDOWN_PER_SECTION);
  });
}

function report(changes: readonly Change[], style: Style, cut: (entries: string[]) => string[]): string {
  if (changes.length === 0) return "No tool changed.";
  const sections = SEVERITIES.map((severity) => {
    const groups = alikeTogether(changes.filter((change) => change.severity === severity));
    // Changes to tools that the user's code calls are listed first.
    const isUsed = (group: Change[]): number => Number(group.some(({ usedAt }) => usedAt?.length));
    return { severity, entries: groups.sort((a, b) => isUsed(b) - isUsed(a)).map((group) => entryOf(group, style)) };
  });
  const blocks = sections.flatMap(({ severity, entries }) => {
    const shown = cut(entries);
    const more = entries.length > shown.length ? [`${style.item}… and ${entries.length - shown.length} more`] : [];
    return entries.length > 0 ? [style.heading(TITLES[severity]), ...shown, ...more].join("\n") : [];
  });
  const counts = sections.map(({ severity, entries }) => `${entries.length} ${TITLES[severity].toLowerCase()}`);
  return [...blocks, `${counts.join(", ")}.${usageVerdict(changes)}`].join("\n\n");
}

function usageVerdict(changes: readonly Change[]): string {
  const breaking = changes.filter(({ severity, usedAt }) => severity === "breaking" && usedAt);
  if (breaking.length === 0) return "";
  const places = new Set(breaking.flatMap(({ usedAt }) => usedAt ?? []));
  return places.size > 0
    ? ` Breaking changes hit ${counted(places.size, "line")}.`
    : " No breaking change touches a tool in use.";
}

/** Groups a change to a shared definition, or the same change in many tools, so that it is reported once. */
function alikeTogether(changes: readonly Change[]): Change[][] {
  const groups = new Map<string, Change[]>();
  changes.forEach((change, i) => {
    const { server, path, shared, what, before, after } = change;
    const key = path === undefined ? String(i) : JSON.stringify([server, shared ?? path, what, before, after]);
    if (!groups.get(key)?.push(change)) groups.set(key, [change]);
  });
  return [...groups.values()];
}

function entryOf(group: Change[], { item, detail, code, prose }: Style): string {
  const [{ severity, server, tool, path, shared, what, before, after, usedAt }] = group as [Change];
  const tools = [...new Set(group.map((change) => change.tool ?? ""))];
  const subject = code(tool === undefined || tools.length > 1 ? server : `${server}/${tool}`);
  const part = group.length > 1 ? (shared ?? path) : path;
  const lines = [`${item}${subject}${part === undefined ? "" : `: ${code(part)}`} ${prose(what)}`];
  const some = (names: string[], most: number): string =>
    names.slice(0, most).map(code).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
  if (tools.length > 1) lines.push(`${detail}in ${some(tools, NAMES_SHOWN)}`);
  if (before !== undefined && after !== undefined) {
    const [was, now] = differingParts(oneLine(before), oneLine(after));
    if (was) lines.push(`${detail}was: ${code(was)}`);
    lines.push(`${detail}now: ${now ? code(now) : "nothing"}`);
  }
  const places = [...new Set(group.flatMap((change) => change.usedAt ?? []))];
  if (places.length > 0) lines.push(`${detail}used at ${some(places, PLACES_SHOWN)}`);
  else if (usedAt && severity !== "compatible") lines[0] += " (not in use)";
  return lines.join("\n");
}

/** Starts both texts just before their first difference, so that shortening cannot hide a change near the end. */
function differingParts(before: string, after: string): string[] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = same > TEXT_BEFORE ? before.lastIndexOf(" ", same - TEXT_BEFORE) + 1 || same - TEXT_BEFORE : 0;
  return [before, after].map((text) => (start > 0 ? "…" : "") + shorten(text.slice(start), TEXT_SHOWN));
}
