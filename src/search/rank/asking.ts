import type { Concept } from "./query.js";
import { isAction, isChanging, isReading } from "./vocabulary.js";
import { stemOf } from "./words.js";

/** What the grammar of a request shows. */
export interface Asking {
  /** Whether it is a question, or asks to read or to change something. Its wording may show none of these. */
  wants?: "answer" | "reading" | "change";
  /** The words that say what is to be done. */
  verbs: Verb[];
}

export interface Verb {
  concept: Concept;
  /** "Open an issue" creates one, but "open the issue" does not, so there "open" lacks its general synonyms. */
  isLiteral: boolean;
}

const QUESTION =
  /^\W*(?:please )?(?:who|whose|what|which|when|where|why|how|is|are|was|were|has|does|did|any|(?:do|have) (?:i|we|you)|give)\b/i;
const HOW_TO = /^\W*how (?:(?:do|can) (?:i|we)|to)\b/i;
/** After one of these words, a word such as "update" is a noun. */
const BEFORE_NOUN = /^(?:an?|the|my|our|this|each|every|last|latest|recent|of|in|about)$/;
/** Before one of these words, it is a noun too, as in "commit history" and "merge requests". */
const AFTER_NOUN = /^(?:history|logs?|status|details|count|stats|results?|requests)$/;
/** Before one of these words, the first word of a request is a verb, even if it is not a known one. */
const AFTER_VERB = /^(?:an?|the|my|our|this|these|those|it|them|all|every|everything|on|to|up|down|out|back)$/;
/** After one of these words, a word that ends in "s" is a verb, as in "a bot that creates issues". */
const BEFORE_VERB = /^(?:that|which|it)$/;

/** "How do I create one?" does not count as a question, since it asks for the tool that creates. */
export function isQuestion(text: string): boolean {
  return QUESTION.test(text) && !HOW_TO.test(text);
}

/** `text` is the request without its quotations, and `concepts` are its words. */
export function askingOf(text: string, concepts: readonly Concept[]): Asking {
  const [first] = concepts;
  if (isQuestion(text)) return { wants: "answer", verbs: [] };
  if (!first) return { verbs: [] };
  // The rest of "show the commits to merge" only describes what is to be read.
  if (isReading(stemOf(first.word))) return { wants: "reading", verbs: [{ concept: first, isLiteral: true }] };

  const words = text
    .toLowerCase()
    .split(/[^a-z\d\u0080-\uffff]+/)
    .filter(Boolean);
  const verbs = concepts.flatMap((concept): Verb | [] => {
    const { word } = concept;
    const at = words.indexOf(word);
    const [before = "", after] = [words[at - 1], words[at + 1]];
    const isInflected = /[^e]ed$/.test(word) || (/[^s]s$/.test(word) && !BEFORE_VERB.test(before));
    // "New" is a verb only in the sense of "new issue", and not in that of "new issues".
    const isAdjective = word === "new" && (concept !== first || words.some((other) => /[^s]s$/.test(other)));
    if (at < 0 || isInflected || isAdjective || BEFORE_NOUN.test(before)) return [];
    if (AFTER_NOUN.test(after ?? "") && !/^(?:create|add|update|edit|set|delete|remove|clear)$/.test(word)) return [];
    const opensRequest =
      concept === first && (isChanging(stemOf(word)) || AFTER_VERB.test(after ?? "it") || concepts[1]?.isName);
    if (!opensRequest && !isAction(stemOf(word))) return [];
    return { concept, isLiteral: word === "open" && !/^an?$/.test(after ?? "") };
  });
  const [verb] = verbs;
  const changes = verb?.concept === first && !verb.isLiteral && isChanging(stemOf(first.word));
  return { verbs, ...(changes && { wants: "change" }) };
}
