import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export const TOKENIZER = "o200k_base";

export type CountTokens = (text: string) => number;

/** Text such as `<|endoftext|>` is only text. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };
const SEAM = '"description"';

/**
 * Counts exactly, and counts repeated JSON once: an API's list holds the same schemas hundreds of times.
 * No token of this encoding spans a letter and the quote after it, so a text cut there is the sum of its parts.
 */
export function tokenCounter(): CountTokens {
  const known = new Map<string, number>();
  const countPart = (part: string): number => {
    let count = known.get(part);
    if (count === undefined) {
      count = countTokens(part, AS_TEXT);
      // A slice as the key would keep the whole text in memory.
      known.set(structuredClone(part), count);
    }
    return count;
  };
  return (text) => {
    let total = 0;
    let start = 0;
    for (let seam = text.indexOf(SEAM); seam >= 0; seam = text.indexOf(SEAM, start)) {
      const end = seam + SEAM.length - 1;
      total += countPart(text.slice(start, end));
      start = end;
    }
    return total + countPart(text.slice(start));
  };
}
