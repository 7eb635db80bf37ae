import { bestFirst, matchesIn, matchTools, scoresOf, type Match } from "./match.js";
import { chancesOfNeed } from "./prerequisites.js";
import type { Concept, Query } from "./query.js";
import type { ToolIndex } from "./tool-index.js";

const CANDIDATES = 100;
/** Each of the first ANSWERING results lowers the weight of the words it matches by up to ALREADY_ANSWERED. */
const ANSWERING = 4;
const ALREADY_ANSWERED = 0.15;
/** A task usually stays on one server, so a tool gains this share of the mean of its server's BEST_FEW scores. */
const SAME_SERVER = 0.6;
const BEST_FEW = 3;
/** The score of a sure prerequisite relative to the best match, with and without a proper name in the query. */
const LOOKUP_OF_NAME = 1.1;
const OTHER_LOOKUP = 0.8;
const BOTH_REASONS = 0.3;

/** Ranks the direct matches together with the lookups that they need. A tool named exactMatches comes first. */
export function rankTools(index: ToolIndex, query: Query, text: string): Match[] {
  const matches = favourServers(index, matchTools(index, query));
  const spread = spreadOverWords(matches.slice(0, CANDIDATES), query.concepts);
  const rest = matches.slice(CANDIDATES).map(({ tool, score }) => ({ tool, score: score / CANDIDATES }));
  const scores = scoresOf([...spread, ...rest]);
  const top = spread[0]?.score ?? 1;
  for (const [tool, chance] of chancesOfNeed(index, query, spread, scoresOf(matches))) {
    const own = scores.get(tool) ?? 0;
    const asLookup = top * chance * (query.hasName ? LOOKUP_OF_NAME : OTHER_LOOKUP);
    const joint = Math.max(own, asLookup) + BOTH_REASONS * Math.min(own, asLookup);
    // The cap keeps the tool that was asked for ahead of its lookups.
    scores.set(tool, Math.max(own, Math.min(joint, top * 0.99)));
  }
  for (const tool of exactMatches(index, text)) scores.set(tool, top * 10);
  return matchesIn(scores);
}

function favourServers({ tools }: ToolIndex, matches: Match[]): Match[] {
  const leading = new Map<string | undefined, number[]>();
  for (const { tool, score } of matches) {
    const scores = leading.get(tools[tool]?.server) ?? [];
    if (scores.length < BEST_FEW) leading.set(tools[tool]?.server, [...scores, score]);
  }
  if (leading.size < 2) return matches;
  const meanAround = (tool: number): number =>
    (leading.get(tools[tool]?.server) ?? []).reduce((mean, score, _, all) => mean + score / all.length, 0);
  return bestFirst(matches.map(({ tool, score }) => ({ tool, score: score + SAME_SERVER * meanAround(tool) })));
}

/** Reranks for variety. A query often has several parts, so words that the top results match count less afterwards. */
function spreadOverWords(matches: readonly Match[], concepts: readonly Concept[]): Match[] {
  let worth = concepts.map(() => 1);
  const peaks = concepts.map(({ scores }) => Math.max(1e-9, ...matches.map(({ tool }) => scores.get(tool) ?? 0)));
  const left = matches.map(({ tool, score }) => {
    const parts = concepts.map(({ scores }) => scores.get(tool) ?? 0);
    return { tool, parts, scale: score / parts.reduce((a, b) => a + b, 0), score };
  });
  const spread: Match[] = [];
  for (let next = left.shift(); next; next = left.shift()) {
    spread.push({ tool: next.tool, score: next.score });
    if (spread.length > ANSWERING) continue;
    worth = next.parts.map((part, i) => (worth[i] ?? 1) * (1 - (ALREADY_ANSWERED * part) / (peaks[i] ?? 1)));
    for (const match of left)
      match.score = match.scale * match.parts.reduce((sum, part, i) => sum + part * (worth[i] ?? 1), 0);
    bestFirst(left);
  }
  return spread;
}

function exactMatches({ tools }: ToolIndex, text: string): number[] {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_./-]+/g, "");
  const wanted = plain(text);
  const isWanted = (server: string, name: string): boolean =>
    wanted.at(-1) === name.at(-1)?.toLowerCase() && [name, server + name].some((whole) => plain(whole) === wanted);
  return tools.flatMap(({ server, name, function: fn }, i) =>
    isWanted(server, name) || isWanted(server, fn) ? i : [],
  );
}
