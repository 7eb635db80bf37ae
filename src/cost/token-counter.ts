import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export const TOKENIZER = "o200k_base";

export type CountTokens = (text: string) => number;

/** Special tokens such as `<|endoftext|>` are counted as ordinary text, where by default they would throw. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };
const CUT_AT = '"description"';

/**
 * Counts tokens exactly, but caches pieces of text, since an API's tool list repeats schemas hundreds of times. No
 * token of this encoding spans a letter and the quote after it, so cutting there does not change the count.
 */
export function tokenCounter(): CountTokens {
  const known = new Map<string, number>();
  const countPart = (part: string): number => {
    let count = known.get(part);
    if (count === undefined) {
      count = countTokens(part, AS_TEXT);
      // The key is copied, because a sliced string would keep the whole text in memory.
      known.set(structuredClone(part), count);
    }
    return count;
  };
  return (text) => {
    let total = 0;
    let start = 0;
    for (let found = text.indexOf(CUT_AT); found >= 0; found = text.indexOf(CUT_AT, start)) {
      const end = found + CUT_AT.length - 1;
      total += countPart(text.slice(start, end));
      start = end;
    }
    return total + countPart(text.slice(start));
  };
}
