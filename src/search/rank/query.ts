import { distance } from "fastest-levenshtein";
import { askingOf, type Asking } from "./asking.js";
import type { ToolIndex } from "./tool-index.js";
import { isAction, synonymsIn, type Vocabulary } from "./vocabulary.js";
import { plainWording } from "./wording.js";
import { isUnspaced, stemOf, termsOf, wordsOf } from "./words.js";

/** One word of a query, with a score for each tool that matches it. */
export interface Concept {
  /** The word as it was typed, but in lower case. */
  word: string;
  /** The word's stem, synonyms and other spellings, limited to those that occur in the index. */
  readings: Reading[];
  isAction: boolean;
  /** The word is part of a proper name, such as a quoted title, so it is not expected to match a tool. */
  isName: boolean;
  scores: Map<number, number>;
}

export interface Query extends Asking {
  concepts: Concept[];
  /** The query refers to a particular thing by name, so a tool that looks up its id is likely to be needed. */
  hasName: boolean;
}

/** One interpretation of a word: terms that must all match, and a weight that is 1 for the word itself. */
export interface Reading {
  terms: string[];
  weight: number;
  /** The positions of the tools to which it applies, if it belongs to one server's domain. */
  range?: [number, number];
  /** It is only spelt like the word, so it may mean something else. */
  isSpelling?: boolean;
}

const MOST_WORDS = 200;
const MOST_CHARACTERS = 4000;
const SHORT_QUERY = 8;
const LONGEST_PHRASE = 3;
const QUOTED = /(?<![\p{L}\p{N}])(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’|[#@][\w-]+)/gu;
const CAPITALISED = /(?<=[\p{L}\p{N},] +)\p{Lu}[\p{L}\p{N}]+/gu;
/** These weigh each kind of inexact match against an exact one, which has the weight 1. */
const SYNONYM = 0.6;
const DOMAIN_WORD = 0.8;
const TYPO = 0.8;
const PART_OF_WORD = 0.4;
const IN_QUOTES = 0.3;
/** What every tool of a server gains for a word that is one of the server's topics. */
const TOPIC = 1;
/** Scores are raised to this power below 1, so that matching two words beats matching one very well. */
const FLATTENING = 0.55;
/** The weight of a verb. Many tools share a verb, so nouns count for more. */
const VERB = 0.8;
/** In a query of at least this many words, a word that matches no tool is taken to be a proper name. */
const SENTENCE = 4;

export function readQuery(index: ToolIndex, typed: string, vocabulary: Vocabulary): Query {
  const text = plainWording(typed.slice(0, MOST_CHARACTERS));
  const plain = new Set(wordsOf(text.replace(QUOTED, " ")));
  const names = new Set([...(text.match(QUOTED) ?? []), ...(text.match(CAPITALISED) ?? [])].flatMap(wordsOf));
  const words = wordsOf(text).slice(0, MOST_WORDS);
  const stems = words.map(stemOf);
  const synonyms = synonymsIn(vocabulary);

  const drafts = new Map<string, { word: string; readings: Reading[] }>();
  const others = (phrase: string): Reading[] => [
    ...(synonyms.get(phrase) ?? []).map((other) => ({ terms: other.split(" "), weight: SYNONYM })),
    ...domainReadings(index, phrase),
  ];
  words.forEach((word, at) => {
    const stem = stems[at] ?? word;
    const readings = [
      { terms: [stem], weight: 1 },
      ...others(stem),
      ...spellings(index, word, names.has(word), words.length),
    ];
    for (let length = 2; length <= LONGEST_PHRASE; length++) {
      for (let start = Math.max(0, at - length + 1); start <= at && start + length <= stems.length; start++)
        readings.push(...others(stems.slice(start, start + length).join(" ")));
    }
    // "log in" and "web hook" are also written as one word.
    for (const pair of [`${words[at - 1] ?? ""}${word}`, `${word}${words[at + 1] ?? ""}`])
      if (pair !== word) readings.push({ terms: [stemOf(pair)], weight: SYNONYM });
    const known = readings.filter(({ terms }) => terms.every((term) => index.postings.has(term)));
    drafts.set(stem, { word, readings: [...(drafts.get(stem)?.readings ?? []), ...known] });
  });

  const concepts = [...drafts].map(([stem, { word, readings }]): Concept => {
    const worth = (plain.has(word) ? 1 : IN_QUOTES) * (isAction(stem) ? VERB : 1);
    const scores = scoreReadings(index, readings, worth);
    for (const { range, topics } of index.servers) {
      if (!topics.includes(stem)) continue;
      for (let tool = range[0]; tool < range[1]; tool++) scores.set(tool, (scores.get(tool) ?? 0) + TOPIC * worth);
    }
    return { word, readings, isAction: isAction(stem) && !word.endsWith("s"), isName: names.has(word), scores };
  });
  const isUnknown = ({ scores, word }: Concept): boolean => scores.size === 0 && !/^\d+$/.test(word);
  const hasName =
    names.size > 0 || /\b(named|called|titled)\b/i.test(text) || (words.length >= SENTENCE && concepts.some(isUnknown));
  return { concepts, hasName, ...askingOf(text.replace(QUOTED, " it "), concepts) };
}

function domainReadings({ servers }: ToolIndex, phrase: string): Reading[] {
  return servers.flatMap(({ range, meanings }) =>
    meanings
      .flatMap(([said, meant]) => (said.includes(phrase) ? meant : []))
      .map((other) => ({ terms: other.split(" "), weight: DOMAIN_WORD, range })),
  );
}

/** Lists the readings of a word that apply to one tool. */
export function readingsFor({ readings }: Concept, tool: number): Reading[] {
  return readings.filter((reading) => appliesTo(reading, tool));
}

function appliesTo({ range }: Reading, tool: number): boolean {
  return !range || (tool >= range[0] && tool < range[1]);
}

/** Scores each tool by its best reading. A reading of several terms gets the score of its weakest term. */
function scoreReadings({ postings }: ToolIndex, readings: readonly Reading[], worth: number): Map<number, number> {
  const best = new Map<number, number>();
  // Several servers of one kind give the same reading, whose postings are read only once.
  const alike = new Map<string, Reading[]>();
  for (const reading of readings)
    alike.set(reading.terms.join(" "), [...(alike.get(reading.terms.join(" ")) ?? []), reading]);
  for (const [phrase, same] of alike) {
    const [first, ...others] = phrase.split(" ").flatMap((term) => postings.get(term)?.() ?? []);
    const also = others.map(({ tools, scores }) => new Map(tools.map((tool, i) => [tool, scores[i] ?? 0])));
    first?.tools.forEach((tool, i) => {
      let weight = 0;
      for (const reading of same) if (reading.weight > weight && appliesTo(reading, tool)) weight = reading.weight;
      if (weight === 0) return;
      const weakest = also.reduce((least, scores) => Math.min(least, scores.get(tool) ?? 0), first.scores[i] ?? 0);
      const score = weakest ** FLATTENING * weight * worth;
      if (score > (best.get(tool) ?? 0)) best.set(tool, score);
    });
  }
  return best;
}

/** Finds words in the index of which this one may be a typo, an abbreviation or a longer form. */
function spellings(index: ToolIndex, word: string, isName: boolean, length: number): Reading[] {
  const as =
    (weight: number) =>
    (other: string): Reading => ({ terms: termsOf(other), weight, isSpelling: weight === PART_OF_WORD });
  if (isUnspaced(word))
    return word.length === 1 ? index.words.filter((other) => other.includes(word)).map(as(TYPO)) : [];
  if (word.length < 4 || isName || /\d/.test(word)) return [];
  const overlaps = (other: string): boolean => other.length >= 4 && (other.startsWith(word) || word.startsWith(other));
  const parts = index.words.filter(overlaps).slice(0, 8).map(as(PART_OF_WORD));
  // In a long query, a short word that matches no tool is usually an ordinary word and not a typo.
  const isMeant = index.postings.has(stemOf(word)) || (length > SHORT_QUERY && word.length < 7);
  return isMeant ? parts : [...parts, ...index.words.filter((other) => isTypo(word, other)).map(as(TYPO))];
}

function isTypo(typed: string, word: string): boolean {
  if (Math.abs(typed.length - word.length) > 2 || typed[0] !== word[0]) return false;
  const edits = distance(typed, word);
  const isSwap = edits === 2 && typed.split("").sort().join("") === word.split("").sort().join("");
  return isSwap || edits <= (typed.length < 9 ? 1 : 2);
}

export function termsIn(concepts: readonly Concept[]): Set<string> {
  return new Set(concepts.flatMap(({ readings }) => readings.flatMap(({ terms }) => terms)));
}
