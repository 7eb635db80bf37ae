import { oneLine } from "../model/text.js";
import { rankWith, type Finder, type ToolHit } from "./finder.js";
import type { Query } from "./rank/query.js";
import { howWell } from "./suggest/best-tool.js";

export interface Answer {
  /** It is empty if there is nothing to show. */
  text: string;
  /** The tools that the text shows in full. */
  shown: ToolHit[];
}

/** Without a limit, this many hits are shown in full, or fewer once they have taken FULL_LENGTH characters. */
const IN_FULL = 3;
const FULL_LENGTH = 900;
const BY_NAME = 7;
/** A match is weak if the best hit covers less than this share of the query's words. */
const WEAK = 0.5;
const LIKELY_SERVERS = 2;
const MOST_OTHERS = 30;

/** Writes the hits of each query for a reader who is about to call one. A `limit` asks for that many in full. */
export function answerWith(finder: Finder, queries: readonly string[], limit?: number): Answer {
  const shown = new Map<number, ToolHit>();
  const named = new Set<number>();
  const sections = queries.map((text) => {
    const { query, ranked } = rankWith(finder, text, limit);
    const lines: string[] = [];
    let count = 0;
    for (const tool of ranked.slice(0, limit ?? IN_FULL)) {
      if (limit === undefined && lines.join("").length > FULL_LENGTH) break;
      const hit = finder.hit(tool);
      lines.push(...(shown.has(tool) ? [`${hit.server}/${hit.function}: see above`] : hitLines(hit)));
      shown.set(tool, hit);
      count++;
    }
    const next = limit === undefined ? ranked.slice(count, count + BY_NAME) : [];
    for (const tool of [...ranked.slice(0, count), ...next]) named.add(tool);
    if (next.length > 0) lines.push(`Also: ${namesOf(finder, next)}`);
    if (ranked.length === 0) lines.push("No tool matches.");
    if (isWeak(finder, query, ranked[0])) lines.push(...otherTools(finder, ranked, named));
    return [...(queries.length > 1 ? [`# ${oneLine(text)}`] : []), ...lines].join("\n");
  });
  return { text: named.size > 0 ? sections.join("\n\n") : "", shown: [...shown.values()] };
}

export function hitLines({ call, summary, notes, destructive, deprecated }: ToolHit): string[] {
  const about = [summary, destructive && "(destructive)", deprecated && "(deprecated)"].filter(Boolean).join(" ");
  return [oneLine(call), ...[about, ...notes].filter(Boolean).map((line) => `  ${line}`)];
}

function isWeak({ index }: Finder, { concepts }: Query, best: number | undefined): boolean {
  if (best === undefined) return true;
  const asked = concepts.filter(({ isName, word }) => !isName && !/^\d+$/.test(word));
  return asked.reduce((sum, concept) => sum + howWell(index, best, concept), 0) < WEAK * asked.length;
}

/** Names the tools of the best hits' servers that are not yet in `named`, and adds them to it. */
function otherTools(finder: Finder, ranked: readonly number[], named: Set<number>): string[] {
  const { tools } = finder.index;
  const serversOf = (some: readonly number[]): string[] => [...new Set(some.flatMap((i) => tools[i]?.server ?? []))];
  // With no hit, no server is likelier than another, so they are listed only if all of them can be.
  const servers = serversOf(ranked.length > 0 ? ranked.slice(0, IN_FULL + BY_NAME) : [...tools.keys()]);
  if (ranked.length === 0 && servers.length > LIKELY_SERVERS) return [];
  const likely = servers.slice(0, LIKELY_SERVERS);
  const inOrder = [...new Set([...ranked, ...tools.keys()])];
  return likely.flatMap((server) => {
    const others = inOrder.filter((tool) => tools[tool]?.server === server && !named.has(tool));
    const listed = others.slice(0, MOST_OTHERS / likely.length);
    for (const tool of listed) named.add(tool);
    const names = listed.map((tool) => tools[tool]?.function).join(", ");
    const more = others.length > listed.length ? ` and ${others.length - listed.length} more` : "";
    return listed.length > 0 ? `Other tools of ${server}: ${names}${more}` : [];
  });
}

/** Writes a server's name only where it changes, as in `git/gitLog, gitShow, files/readFile`. */
function namesOf({ index }: Finder, positions: readonly number[]): string {
  const tools = positions.flatMap((tool) => index.tools[tool] ?? []);
  return tools
    .map(({ server, function: fn }, i) => (tools[i - 1]?.server === server ? fn : `${server}/${fn}`))
    .join(", ");
}
