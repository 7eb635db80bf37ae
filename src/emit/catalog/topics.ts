import { compareText } from "../../model/json.js";
import { splitWords } from "../../model/names.js";
import type { Tool } from "../../model/server.js";
import { tally } from "../../model/tally.js";

const NOT_A_TOPIC = new Set(
  `a add all an and as at by create del delete do edit fetch find for from get in list make mcp my new of on or patch post
  put read remove retrieve run search set show the to tool update with write`.split(/\s+/),
);
const MAX_WORD_LENGTH = 24;

/** The nouns of a tool's name, in order: what it is about, as far as a name can tell. */
export function nounsOf(tool: Tool): string[] {
  return splitWords(tool.function.replace(/_[0-9a-z]{4}$/, ""))
    .map((word) => word.toLowerCase().slice(0, MAX_WORD_LENGTH))
    .filter((word) => !NOT_A_TOPIC.has(word) && !/^v?\d+$/.test(word));
}

/** Equal for a noun and its plain plural. */
export function singular(noun: string): string {
  return noun.replace(/ies$/, "y").replace(/(?<=ch|sh|ss|x)es$|(?<=..[^sui])s$/, "");
}

/** The commonest of these words, most frequent first, with one spelling for singular and plural. */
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
  /** The source chose this group, so it gets a page of its own. */
  isTag: boolean;
  tools: Tool[];
}

/** By first tag, else by the noun that a tool shares with its neighbours. Related tools end up side by side. */
export function groupTools(tools: readonly Tool[]): Group[] {
  const nouns = new Map(tools.map((tool) => [tool, nounsOf(tool)]));
  const uses = tally([...nouns.values()].flatMap((words) => [...new Set(words.map(singular))]));
  const usesOf = (noun: string): number => uses.get(singular(noun)) ?? 0;

  const rows = tools.map((tool) => {
    // A word that nearly every name has tells nothing, and a rare one before a common one is most likely a verb.
    const telling = (nouns.get(tool) ?? []).filter((noun) => usesOf(noun) <= tools.length * 0.8);
    const most = Math.max(...telling.map(usesOf));
    const start = Math.max(
      0,
      telling.findIndex((noun) => usesOf(noun) * 5 >= most),
    );
    const tag = tool.tags?.[0];
    const name = tag ?? telling[start] ?? "other";
    return { tool, name, tag, key: tag ?? singular(name), order: telling.slice(start).map(singular).join(" ") };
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
