import { LIMITS } from "../../model/limits.js";

/** Returns an upper bound on the number of tokens in a text. */
export type Measure = (text: string) => number;

/** The tokens that a page's list may take, which leaves room for the generated-file mark, title and opening line. */
export const LIST_BUDGET = LIMITS.catalogPageTokens - 300;

/** A token is at least one byte long, so a short text is known to fit without loading the tokenizer. */
export function surelyFits(text: string): boolean {
  return Buffer.byteLength(text) <= LIMITS.catalogPageTokens;
}

export function fits(text: string, measure: Measure, budget: number = LIMITS.catalogPageTokens): boolean {
  const mostBytesPerToken = 16;
  return text.length <= budget * mostBytesPerToken && measure(text) <= budget;
}

export async function loadMeasure(): Promise<Measure> {
  return (await import("./token-bound.js")).tokenBound;
}

/** Splits a list, in order, into runs that each cost at most `budget`. */
export function pack<T>(items: readonly T[], cost: (item: T) => number, budget: number): T[][] {
  const runs: T[][] = [];
  let room = 0;
  for (const item of items) {
    const size = cost(item);
    if (size > room || runs.length === 0) {
      runs.push([]);
      room = budget;
    }
    runs.at(-1)?.push(item);
    room -= size;
  }
  return runs;
}

export function lineCost(line: string, measure: Measure): number {
  return measure(`${line}\n`);
}
