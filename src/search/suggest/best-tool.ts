import { bestFirst, matchTools, type Match } from "../rank/match.js";
import { termsIn, type Concept, type Query } from "../rank/query.js";
import type { IndexedTool, ToolIndex } from "../rank/tool-index.js";
import { isAction } from "../rank/vocabulary.js";
import { stemOf, termsOf } from "../rank/words.js";

const CANDIDATES = 200;
const IN_SUMMARY = 0.9;
const IN_PROSE = 0.3;
/** A tool gains from matching the earlier parts too, so that one job stays with one kind of thing. */
const CONTEXT = 0.3;
const SAME_SERVER = 0.15;
const TEXT_MATCH = 0.2;
/** Of two tools that fit, the one with the shorter name is the more general. */
const EACH_WORD = 0.08;
const DEPRECATED = 0.7;
/** "Comment on an issue" does not say that a comment is made. */
const IMPLIED = termsOf("create add get");
const HALF_ASKED = 0.6;
const OTHER_EFFECT = 0.6;
const DESTRUCTIVE = new Set(termsOf("delete remove"));

/** From 0 to 1: how plainly a tool answers a word. */
export function howWell({ tools }: ToolIndex, tool: number, { readings, scores }: Concept): number {
  const { terms: name = "", gist = "" } = tools[tool] ?? {};
  const within = (own: string): number =>
    Math.max(
      0,
      ...readings.map(({ terms, weight }) => (terms.every((term) => own.split(" ").includes(term)) ? weight : 0)),
    );
  return Math.max(within(name), IN_SUMMARY * within(gist), scores.has(tool) ? IN_PROSE : 0);
}

/** The one tool for a part of an intent: it answers the part's words, and is about little else. */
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
  // A verb alone would pick a tool for some other thing.
  const isAbout = ({ tool }: Match): boolean =>
    (things.length === 0 && fitOf(tool, verb ? [verb] : part.concepts) > 0) ||
    fitOf(tool, things) > 0 ||
    (fitOf(tool, part.concepts) === 1 && fitOf(tool, context) > 0);
  const candidates = matchTools(index, part).filter(isAbout).slice(0, CANDIDATES);

  const worth = new Map<string, number>([
    ...(verb ? [] : IMPLIED).map((term) => [term, HALF_ASKED] as const),
    ...[...termsIn(context)].map((term) => [term, HALF_ASKED] as const),
    ...[...termsIn(part.concepts)].map((term) => [term, 1] as const),
  ]);
  const servers = new Set(chosen.map((tool) => index.tools[tool]?.server));
  // In "send updates", the second word is a thing, and a tool that updates is no answer to it.
  const weightOf = (concept: Concept): number =>
    concept.isName || (concept !== verb && concept.word.endsWith("s") && isAction(stemOf(concept.word))) ? IN_PROSE : 1;
  // Where no tool has both the verb and the thing, the earlier parts are the only clue to what is meant.
  const isVague = !candidates.some(
    ({ tool }) =>
      verb &&
      howWell(index, tool, verb) > IN_PROSE &&
      fitOf(
        tool,
        things.filter((one) => weightOf(one) === 1),
      ) > 0,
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
    const effect = part.wants === undefined || own?.reads === (part.wants === "reading") ? 1 : OTHER_EFFECT;
    return { tool, score: own ? cover * gain * effect * focusOf(own, worth) : 0 };
  };
  return bestFirst(candidates.map(judge))[0]?.tool;
}

/** Lower for a tool whose name or summary speaks of what nobody asked for. */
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
