import { stemmer } from "stemmer";
import { splitWords } from "../../model/names.js";

const STOP_WORDS = new Set(
  `a about after also am an and any are as at be been before both but by can could did do does each for from give had has
  have he help her him his how i if in into is it its just kindly let ll may must need not of on one or our please s shall
  she should so some t tell than that the their them then there these they this those to us ve want was we were what when
  where which who whose why will with would you your`.split(/\s+/),
);
/** Matches scripts in which spaces do not reliably separate words. */
const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]+)/u;
/** A longer run of letters is data, such as a hash. */
const LONGEST_WORD = 40;

/** Splits text into lower-case words without accents or stop words. The index and the query must both use this. */
export function wordsOf(text: string): string[] {
  const words = /^[ -~\s]*$/.test(text) ? asciiWords(text) : splitWords(text).flatMap(unicodeWords);
  return words.filter((word) => word.length <= LONGEST_WORD && !STOP_WORDS.has(word));
}

/** A fast path for ASCII text, which splits it as `splitWords` does. */
function asciiWords(text: string): string[] {
  return (text.match(/[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]*[a-z\d]+|[A-Z]+/g) ?? []).map((word) => word.toLowerCase());
}

function unicodeWords(word: string): string[] {
  return word.split(UNSPACED).flatMap((run, i) => {
    if (i % 2 === 1) return pairsOf(run);
    const decomposed = run.toLowerCase().normalize("NFD");
    return run ? decomposed.replace(/(?<=\p{sc=Latin})\p{M}+/gu, "").normalize("NFC") : [];
  });
}

/** Splits text without spaces into overlapping pairs, which need no dictionary and so are the same on every machine. */
function pairsOf(run: string): string[] {
  return run.length < 2 ? [run] : Array.from({ length: run.length - 1 }, (_, i) => run.slice(i, i + 2));
}

export function isUnspaced(word: string): boolean {
  return /[^ -~]/.test(word) && UNSPACED.test(word);
}

const stems = new Map<string, string>();
const MOST_STEMS_KEPT = 50_000;

export function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    if (stems.size >= MOST_STEMS_KEPT) stems.clear();
    // Porter's rules would make "news" the same as "new".
    stems.set(word, (stem = word === "news" ? word : stemmer(word)));
  }
  return stem;
}

/** A term is the stem of a word, which is the form that the index stores. */
export function termsOf(text: string): string[] {
  return wordsOf(text).map(stemOf);
}
