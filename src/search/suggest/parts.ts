import { isAction, synonymsIn } from "../rank/vocabulary.js";
import { stemOf, termsOf, wordsOf } from "../rank/words.js";

/** One step of an intent, such as "create a page" in "create a page and publish it". */
export interface Part {
  /** The text as it was typed. */
  text: string;
  /** The queries to search with: the text, plus a verb or object taken from a neighbouring part if it lacks one. */
  queries: string[];
  /** The part is a further item of a list, so earlier parts are not used as its context. */
  isListed: boolean;
}

const QUOTED_OR_SEPARATOR =
  /(?<![\p{L}\p{N}])(?:"[^"]*"|'[^']*'|“[^”]*”)|([,;\n，；、。]|[.!?](?= )|&|\b(?:and|but|then|also|plus|as well as|after that|(?=without\b))\b|然后|并且)/giu;
const LIST_MARKER = /(?<=^|\s)\(?\d{1,2}[.)] /g;
const NEGATED = /^(?:(?:do|must|should) ?n[o'’]t|never|not|without|no)\b/i;
const OWNER = / of .*/i;
const PRONOUN = /\b(it|its|them|their|there)\b/i;
/** A vague verb such as "manage" is expanded into each of EVERYDAY_VERBS. */
const VAGUE_VERB = /\b(manag(?:e|ing)|administer|maintain|crud|work with)\b/i;
const EVERYDAY_VERBS = ["list", "create", "update", "delete"];
const ANYTHING = new Set(termsOf("anything everything ever data thing"));
const MOST_PARTS = 40;

/** Splits an intent at its commas and conjunctions. `ownVerbs` are the first terms of the tools' summaries. */
export function partsOf(intent: string, ownVerbs: ReadonlySet<string | undefined>): Part[] {
  // Capitals normally mark a proper name, but not if every word has one, so such an intent is put in lower case.
  const cut = (/^(?:\P{Ll}\S* ){2,}\P{Ll}\S*$/u.test(intent.slice(0, 1000)) ? intent.toLowerCase() : intent)
    .replace(LIST_MARKER, "\n")
    .replace(QUOTED_OR_SEPARATOR, (match, separator?: string) => (separator === undefined ? match : "\0"))
    .split("\0")
    .map((text) => text.trim());
  const pieces = withListsNegated(cut);
  const texts = pieces.filter((text) => wordsOf(text).length > 0 && !NEGATED.test(text)).slice(0, MOST_PARTS);
  const bans = pieces
    .filter((text) => NEGATED.test(text))
    .slice(0, MOST_PARTS)
    .map(banOf);
  const lacksVerb = (text = ""): boolean => !verbOf(text) && !ownVerbs.has(termsOf(text)[0]);

  return texts.map((text, i) => {
    const [before, after] = [texts.slice(0, i), texts.slice(i + 1)];
    const { length } = wordsOf(text.replace(OWNER, ""));
    const isListed = i > 0 && lacksVerb(text) && (length === 1 || (length === 2 && text.endsWith("s")));
    let borrowed = "";
    if (PRONOUN.test(text) && length === 1) {
      // In "create a page and publish it", the pronoun stands for an earlier object.
      const agrees = (one: string): boolean => hasObject(one) && one.endsWith("s") === /\bthe(m|ir)\b/i.test(text);
      borrowed = objectOf(before.findLast(agrees) ?? before.findLast(hasObject));
    } else if (!hasObject(text)) {
      // In "create and delete labels", the first verb takes the object of the next part.
      borrowed = objectOf(after.find(hasObject) ?? before.findLast(hasObject));
    } else if (lacksVerb(after[0]) && !OWNER.test(text)) {
      // In "set the topic and description of a channel", "of a channel" applies to both parts.
      borrowed = OWNER.exec(after[0] ?? "")?.[0] ?? "";
    }
    // In "list issues and pull requests", the second item takes the verb of the first.
    const query = [isListed ? before.map(verbOf).findLast(Boolean) : "", text, borrowed].filter(Boolean).join(" ");
    const allowed = EVERYDAY_VERBS.filter((verb) => !bans.some((forbids) => forbids(verb, query)));
    const queries = VAGUE_VERB.test(query) ? allowed.map((verb) => query.replace(VAGUE_VERB, verb)) : [query];
    return { text, queries, isListed };
  });
}

/** Rejoins a negated list such as "never create, update or delete", so that the negation covers every verb. */
function withListsNegated(pieces: readonly string[]): string[] {
  const joined: string[] = [];
  for (const piece of pieces.filter(Boolean)) {
    const last = joined.at(-1) ?? "";
    const isOpen = NEGATED.test(last) && !hasObject(last.replace(NEGATED, "")) && !/ or /i.test(last);
    if (isOpen && (!hasObject(piece) || /\bor /i.test(piece))) joined[joined.length - 1] = `${last} ${piece}`;
    else joined.push(piece);
  }
  return joined;
}

/** "Never delete" forbids that verb for every part, and "do not delete users" for the parts about users. */
function banOf(negated: string): (verb: string, part: string) => boolean {
  const terms = termsOf(negated.replace(NEGATED, "")).filter((term) => !ANYTHING.has(term));
  // "Do not forget to list" forbids nothing.
  if (!isAction(terms[0] ?? "")) return () => false;
  const synonyms = synonymsIn([]);
  const verbs = new Set(terms.filter(isAction).flatMap((term) => [term, ...(synonyms.get(term) ?? [])]));
  const things = terms.filter((term) => !isAction(term));
  return (verb, part) =>
    verbs.has(stemOf(verb)) && (things.length === 0 || termsOf(part).some((term) => things.includes(term)));
}

function hasObject(text: string): boolean {
  return !termsOf(text).every(isAction);
}

function objectOf(text = ""): string {
  return wordsOf(text.replace(verbOf(text) ?? "", "")).join(" ");
}

function verbOf(text: string): string | undefined {
  const [first = ""] = wordsOf(text);
  return VAGUE_VERB.exec(text)?.[0] ?? (isAction(stemOf(first)) ? new RegExp(first, "i").exec(text)?.[0] : undefined);
}
