import type { Need, Supply } from "./lookups.js";
import { matchesIn, type Match } from "./match.js";
import type { Query } from "./query.js";
import type { ToolIndex } from "./tool-index.js";

/** The bonus for a lookup tool that also matches the words of the query. */
const OWN_MATCH = 1.5;
/** The weight of a tool that the argument's description names, which is higher than that of any guess. */
const NAMED = 3;
const TOP_MATCHES = 6;
const LOOKUPS_PER_NEED = 3;
const REQUIRED_NEED = 0.8;
const OPTIONAL_NEED = 0.4;
/** If the query names a thing but not its kind, this is the chance that it is the server's most common kind. */
const UNSTATED_KIND = 0.35;

/** Ranks the tools that can supply `need`, each with a chance from 0 to 1. `own` has each tool's direct score. */
export function lookupsFor(
  index: ToolIndex,
  tool: number,
  need: Need,
  { hasName, concepts }: Query,
  own: ReadonlyMap<number, number>,
): Match[] {
  const server = index.tools[tool]?.server;
  const makes = concepts.some(({ word }) => /^(create|make|new)$/.test(word));
  const ways: Record<Supply["by"], number> = {
    name: hasName ? 1 : 0.6,
    list: hasName ? 0.4 : 0.7,
    making: makes ? 0.8 : 0,
  };
  const weights = new Map<number, number>();
  for (const { tool: other, by, fit } of need.nouns.flatMap((noun) => index.supplies[`${server} ${noun}`] ?? [])) {
    const matched = Math.min(1, (own.get(other) ?? 0) / (own.get(tool) || 1));
    const weight = fit * ways[by] * (1 + OWN_MATCH * matched) * (index.tools[other]?.deprecated ? 0.5 : 1);
    if (other !== tool && weight > (weights.get(other) ?? 0)) weights.set(other, weight);
  }
  for (const other of need.named) weights.set(other, NAMED);
  const ranked = matchesIn(weights);
  const first = ranked[0]?.score ?? 1;
  return ranked.map((match) => ({ ...match, score: (match.score / first) ** 2 * Math.min(1, first) }));
}

/** Estimates for each tool the chance that it must be called before one of the best matches can be. */
export function chancesOfNeed(
  index: ToolIndex,
  query: Query,
  ranked: readonly Match[],
  own: ReadonlyMap<number, number>,
): Map<number, number> {
  const chances = new Map<number, number>();
  const raise = (tool: number, chance: number): void =>
    void chances.set(tool, 1 - (1 - (chances.get(tool) ?? 0)) * (1 - chance));
  const [first] = ranked;
  for (const { tool, score } of ranked.slice(0, TOP_MATCHES)) {
    const share = (score / (first?.score ?? 1)) ** 2;
    for (const need of index.needs[tool] ?? []) {
      for (const lookup of lookupsFor(index, tool, need, query, own).slice(0, LOOKUPS_PER_NEED))
        raise(lookup.tool, share * lookup.score * (need.required ? REQUIRED_NEED : OPTIONAL_NEED));
    }
  }
  if (first && query.hasName)
    for (const { tool, score } of usualSearches(index, first.tool)) raise(tool, score * UNSTATED_KIND);
  return chances;
}

/** Scores the search tools of the leader's server by how many of its tools need the id that each one finds. */
function usualSearches({ tools, needs, supplies }: ToolIndex, leader: number): Match[] {
  const server = tools[leader]?.server;
  const counts = new Map<string, number>();
  needs.forEach((own, tool) => {
    for (const { nouns, required } of tools[tool]?.server === server ? own : [])
      if (required) for (const noun of nouns) counts.set(noun, (counts.get(noun) ?? 0) + 1);
  });
  const most = Math.max(1, ...counts.values());
  const scores = new Map<number, number>();
  for (const [noun, count] of counts) {
    const search = supplies[`${server} ${noun}`]?.find(({ by }) => by === "name");
    if (search) scores.set(search.tool, Math.max(scores.get(search.tool) ?? 0, (search.fit * count) / most));
  }
  return matchesIn(scores);
}
