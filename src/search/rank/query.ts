import { distance } from "fastest-levenshtein";
import type { ToolIndex } from "./tool-index.js";
import { isAction, isReading, synonymsIn, type Vocabulary } from "./vocabulary.js";
import { isUnspaced, stemOf, termsOf, wordsOf } from "./words.js";

/** One word or phrase of a query, and how well each tool answers to it. */
export interface Concept {
  /** As typed, in lower case. */
  word: string;
  /** Its own term, and those that may stand for it, as far as the index has them. */
  readings: Reading[];
  isAction: boolean;
  /** It is part of the name of some particular thing, so it need match no tool. */
  isName: boolean;
  scores: Map<number, number>;
}

export interface Query {
  concepts: Concept[];
  /** It speaks of some particular thing by its name. */
  hasName: boolean;
  /** Whether it asks to be told something or to have something done, where its wording shows that. */
  wants?: "reading" | "change";
}

/** Terms that must all be present, and what such a match is worth beside the word itself. */
export interface Reading {
  terms: string[];
  weight: number;
}

const MOST_WORDS = 200;
const MOST_CHARACTERS = 4000;
const POLITE_ME = /(?<=\b(?:give|show|tell|help|get|find|make|let|for)) me\b/gi;
const QUESTION = /^\W*(?:please )?(?:who|what|which|when|where|why|how|is|are|does|did|tell|give)\b/i;
const SHORT_QUERY = 8;
const LONGEST_PHRASE = 3;
const QUOTED = /(?<![\p{L}\p{N}])(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’|[#@][\w-]+)/gu;
const CAPITALISED = /(?<=[\p{L}\p{N},] +)\p{Lu}[\p{L}\p{N}]+/gu;
const SYNONYM = 0.6;
/** Below 1, so that answering two words beats answering one very well. */
const FLATTENING = 0.55;
/** Nearly every tool has a verb, so the thing decides more. */
const VERB = 0.8;
/** From this many words on, one that no tool has is most likely a name. */
const SENTENCE = 4;
const TYPO = 0.8;
const PART_OF_WORD = 0.4;
const IN_QUOTES = 0.3;

export function readQuery(index: ToolIndex, typed: string, vocabulary: Vocabulary): Query {
  const text = typed
    .slice(0, MOST_CHARACTERS)
    .replace(POLITE_ME, "")
    .replace(/\bhow many\b/gi, "how count")
    .replace(/\S+/g, kindOfAddress);
  const plain = new Set(wordsOf(text.replace(QUOTED, " ")));
  const names = new Set([...(text.match(QUOTED) ?? []), ...(text.match(CAPITALISED) ?? [])].flatMap(wordsOf));
  const words = wordsOf(text).slice(0, MOST_WORDS);
  const stems = words.map(stemOf);
  const synonyms = synonymsIn(vocabulary);

  const drafts = new Map<string, { word: string; readings: Reading[] }>();
  const others = (phrase: string): Reading[] =>
    (synonyms.get(phrase) ?? []).map((other) => ({ terms: other.split(" "), weight: SYNONYM }));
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
    const scores = scoreReadings(index, readings, (plain.has(word) ? 1 : IN_QUOTES) * (isAction(stem) ? VERB : 1));
    return { word, readings, isAction: isAction(stem) && !word.endsWith("s"), isName: names.has(word), scores };
  });
  const isUnknown = ({ scores, word }: Concept): boolean => scores.size === 0 && !/^\d+$/.test(word);
  const hasName =
    names.size > 0 || /\b(named|called|titled)\b/i.test(text) || (words.length >= SENTENCE && concepts.some(isUnknown));
  const [first = ""] = stems;
  if (QUESTION.test(text) || isReading(first)) return { concepts, hasName, wants: "reading" };
  return { concepts, hasName, wants: isAction(first) ? "change" : undefined };
}

/** By tool, the score of its best reading. A phrase is as good as its weakest term. */
function scoreReadings({ postings }: ToolIndex, readings: readonly Reading[], worth: number): Map<number, number> {
  const best = new Map<number, number>();
  for (const { terms, weight } of readings) {
    const [first, ...others] = terms.flatMap((term) => postings.get(term)?.() ?? []);
    const also = others.map(({ tools, scores }) => new Map(tools.map((tool, i) => [tool, scores[i] ?? 0])));
    first?.tools.forEach((tool, i) => {
      const weakest = also.reduce((least, scores) => Math.min(least, scores.get(tool) ?? 0), first.scores[i] ?? 0);
      const score = weakest ** FLATTENING * weight * worth;
      if (score > (best.get(tool) ?? 0)) best.set(tool, score);
    });
  }
  return best;
}

/** Words of the index that this one may be a typo, a shortening or a longer form of. */
function spellings(index: ToolIndex, word: string, isName: boolean, length: number): Reading[] {
  const as =
    (weight: number) =>
    (other: string): Reading => ({ terms: termsOf(other), weight });
  if (isUnspaced(word))
    return word.length === 1 ? index.words.filter((other) => other.includes(word)).map(as(TYPO)) : [];
  if (word.length < 4 || isName || /\d/.test(word)) return [];
  const overlaps = (other: string): boolean => other.length >= 4 && (other.startsWith(word) || word.startsWith(other));
  const parts = index.words.filter(overlaps).slice(0, 8).map(as(PART_OF_WORD));
  // In a long request, a short word that no tool has is far more often a word than a slip.
  const isMeant = index.postings.has(stemOf(word)) || (length > SHORT_QUERY && word.length < 7);
  return isMeant ? parts : [...parts, ...index.words.filter((other) => isTypo(word, other)).map(as(TYPO))];
}

function isTypo(typed: string, word: string): boolean {
  if (Math.abs(typed.length - word.length) > 2 || typed[0] !== word[0]) return false;
  const edits = distance(typed, word);
  const isSwap = edits === 2 && typed.split("").sort().join("") === word.split("").sort().join("");
  return isSwap || edits <= (typed.length < 9 ? 1 : 2);
}

/** An address says what kind of thing is meant. Its folders are the user's own and say nothing of a tool. */
function kindOfAddress(word: string): string {
  const host = /^https?:\/\/(?:www\.)?([\w-]+)/i.exec(word)?.[1];
  if (host !== undefined) return `url ${host}`;
  const extension = /^\W*(?:~|\.{1,2}|[a-z]:)?[\\/].*\.([a-z]\w{0,4})\W*$/i.exec(word.slice(0, 300))?.[1];
  return extension === undefined ? word : `file ${extension}`;
}

export function termsIn(concepts: readonly Concept[]): Set<string> {
  return new Set(concepts.flatMap(({ readings }) => readings.flatMap(({ terms }) => terms)));
}
