import { compareText } from "../../model/json.js";
import { splitWords } from "../../model/names.js";
import type { Tool } from "../../model/server.js";
import { tally } from "../../model/tally.js";

const NOT_A_TOPIC = new Set(
  `a add all an and as at by create del delete do edit fetch find for from get in list make mcp my new of on or patch post
  put read remove retrieve run search set show the to tool update with write`.split(/\s+/),
);
const MAX_WORD_LENGTH = 24;

/** Guesses what a tool is about from its name, by dropping common verbs, filler words and version numbers. */
export function nounsOf(tool: Tool): string[] {
  return splitWords(tool.function.replace(/_[0-9a-z]{4}$/, ""))
    .map((word) => word.toLowerCase().slice(0, MAX_WORD_LENGTH))
    .filter((word) => !NOT_A_TOPIC.has(word) && !/^v?\d+$/.test(word));
}

/** Strips a regular plural ending. The result is only for comparing, and need not be a real word. */
export function singular(noun: string): string {
  return noun.replace(/ies$/, "y").replace(/(?<=ch|sh|ss|x)es$|(?<=..[^sui])s$/, "");
}

/** Returns the `limit` most frequent words in falling order, counting singular and plural as one word. */
export function commonest(words: readonly string[], limit: number): string[] {
  const seen = new Map<string, { word: string; count: number }>();
  for (const word of words) {
    const entry = seen.get(singular(word)) ?? { word, count: 0 };
    seen.set(singular(word), { ...entry, count: entry.count + 1 });
  }
  return [...seen.values()]
    .sort((a, b) => b.count - a.count || compareText(a.word, b.word))
    .slice(0, limit)
    .map(({ word }) => word);
}

export interface Group {
  name: string;
  /** The group is a tag from the source and not a guess of ours, so it gets a page of its own. */
  isTag: boolean;
  tools: Tool[];
}

/** Groups tools by their first tag, or else by a noun that their names share, and sorts related tools together. */
export function groupTools(tools: readonly Tool[]): Group[] {
  const nouns = new Map(tools.map((tool) => [tool, nounsOf(tool)]));
  const uses = tally([...nouns.values()].flatMap((words) => [...new Set(words.map(singular))]));
  const usesOf = (noun: string): number => uses.get(singular(noun)) ?? 0;

  const rows = tools.map((tool) => {
    // A word in nearly every name cannot separate groups, and a rare word before a common one is probably a verb.
    const distinctive = (nouns.get(tool) ?? []).filter((noun) => usesOf(noun) <= tools.length * 0.8);
    const most = Math.max(...distinctive.map(usesOf));
    const firstCommon = distinctive.findIndex((noun) => usesOf(noun) * 5 >= most);
    const start = Math.max(0, firstCommon);
    const tag = tool.tags?.[0];
    const name = tag ?? distinctive[start] ?? "other";
    return { tool, name, tag, key: tag ?? singular(name), order: distinctive.slice(start).map(singular).join(" ") };
  });
  rows.sort((a, b) => compareText(a.key.toLowerCase(), b.key.toLowerCase()) || compareText(a.order, b.order));
  const groups = new Map<string, Group>();
  for (const { tool, name, tag, key } of rows) {
    const group = groups.get(key) ?? { name, isTag: tag !== undefined, tools: [] };
    group.tools.push(tool);
    groups.set(key, group);
  }
  return [...groups.values()];
}
