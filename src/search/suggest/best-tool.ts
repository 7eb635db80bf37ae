import { bestFirst, matchTools, suits, type Match } from "../rank/match.js";
import { readingsFor, termsIn, type Concept, type Query } from "../rank/query.js";
import type { IndexedTool, ToolIndex } from "../rank/tool-index.js";
import { isAction } from "../rank/vocabulary.js";
import { stemOf, termsOf } from "../rank/words.js";
import { isAskedFor } from "./permission.js";

const CANDIDATES = 200;
const IN_SUMMARY = 0.9;
const IN_PROSE = 0.3;
/** The bonus for also matching earlier parts of the intent, since a task tends to stay with one kind of thing. */
const CONTEXT = 0.3;
const SAME_SERVER = 0.15;
const TEXT_MATCH = 1;
/** The penalty per word of a name. Of two tools that fit, the one with the shorter name is the more general. */
const EACH_WORD = 0.08;
const DEPRECATED = 0.7;
/** The verbs that are assumed for a part without one: "comment on an issue" means to create a comment. */
const IMPLIED = termsOf("create add get");
/** The worth of a term that is only implied or comes from an earlier part. One in the part itself is worth 1. */
const HALF_ASKED = 0.6;
const OTHER_EFFECT = 0.6;
const DESTRUCTIVE = new Set(termsOf("delete remove"));

/** Scores from 0 to 1 how well a tool matches a word: highest in its name, then its summary, then any other text. */
export function howWell({ tools }: ToolIndex, tool: number, concept: Concept): number {
  const { terms: name = "", gist = "" } = tools[tool] ?? {};
  const within = (own: string): number =>
    Math.max(
      0,
      ...readingsFor(concept, tool).map(({ terms, weight }) =>
        terms.every((term) => own.split(" ").includes(term)) ? weight : 0,
      ),
    );
  return Math.max(within(name), IN_SUMMARY * within(gist), concept.scores.has(tool) ? IN_PROSE : 0);
}

/** Picks the tool that best matches one part of an intent and has the fewest unrelated words in its name. */
export function bestToolFor(
  index: ToolIndex,
  part: Query,
  before: readonly Concept[],
  chosen: readonly number[],
): number | undefined {
  const verb = part.concepts.find((concept) => concept.isAction);
  const things = part.concepts.filter((concept) => concept !== verb && !concept.isName);
  const context = before
    .filter(
      (concept) => !concept.isAction && !concept.isName && !part.concepts.some(({ word }) => word === concept.word),
    )
    .map((concept) => ({ ...concept, readings: concept.readings.filter(({ weight }) => weight === 1) }));
  const fitOf = (tool: number, concepts: readonly Concept[]): number =>
    Math.max(0, ...concepts.map((concept) => howWell(index, tool, concept)));
  // Matching the verb is not enough, since the tool could act on a different kind of thing.
  const isAbout = ({ tool }: Match): boolean =>
    (things.length === 0 && fitOf(tool, verb ? [verb] : part.concepts) > 0) ||
    fitOf(tool, things) > 0 ||
    (fitOf(tool, part.concepts) === 1 && fitOf(tool, context) > 0);
  const candidates = matchTools(index, part)
    .filter((match) => isAbout(match) && isAskedFor(index, match.tool, part))
    .slice(0, CANDIDATES);

  const worth = new Map<string, number>([
    ...(verb ? [] : IMPLIED).map((term) => [term, HALF_ASKED] as const),
    ...[...termsIn(context)].map((term) => [term, HALF_ASKED] as const),
    ...[...termsIn(part.concepts)].map((term) => [term, 1] as const),
  ]);
  const servers = new Set(chosen.map((tool) => index.tools[tool]?.server));
  // In "send updates", "updates" is a noun, so it counts little for a tool whose verb is "update".
  const weightOf = (concept: Concept): number =>
    concept.isName || (concept !== verb && concept.word.endsWith("s") && isAction(stemOf(concept.word))) ? IN_PROSE : 1;
  const nouns = things.filter((thing) => weightOf(thing) === 1);
  // If no tool matches both the verb and the noun, the earlier parts are the only clue to what is meant.
  const isVague = !candidates.some(
    ({ tool }) => verb && howWell(index, tool, verb) > IN_PROSE && fitOf(tool, nouns) > 0,
  );
  const isSubject = (concept: Concept): boolean => chosen.some((tool) => howWell(index, tool, concept) === 1);
  const contextOf = (tool: number): number =>
    isVague && verb ? Math.ceil(fitOf(tool, context.filter(isSubject))) : CONTEXT * fitOf(tool, context);
  const judge = ({ tool, score }: Match): Match => {
    const own = index.tools[tool];
    const cover = part.concepts.reduce((sum, concept) => sum + howWell(index, tool, concept) * weightOf(concept), 0);
    const gain =
      1 +
      contextOf(tool) +
      (servers.has(own?.server) ? SAME_SERVER : 0) +
      (TEXT_MATCH * score) / (candidates[0]?.score ?? 1);
    const effect = suits(own?.effect, part.wants) ? 1 : OTHER_EFFECT;
    return { tool, score: own ? cover * gain * effect * focusOf(own, worth) : 0 };
  };
  return bestFirst(candidates.map(judge))[0]?.tool;
}

/** Returns a score factor that is lower for a tool whose name or summary has words that the intent lacks. */
function focusOf({ terms, gist, deprecated }: IndexedTool, worth: ReadonlyMap<string, number>): number {
  const shareOf = (own: string): number =>
    own.split(" ").reduce((mean, term, _, all) => mean + (worth.get(term) ?? 0) / all.length, 0);
  const brevity = 1 / (1 + EACH_WORD * terms.split(" ").length);
  const isHarmful = terms.split(" ").some((term) => DESTRUCTIVE.has(term) && !worth.has(term));
  return (
    (0.3 + (shareOf(terms) + shareOf(gist || terms)) / 2) *
    brevity *
    (isHarmful ? 0.3 : 1) *
    (deprecated ? DEPRECATED : 1)
  );
}
