import { GptEncoding } from "gpt-tokenizer/GptEncoding";
import { FIRST_MERGES } from "./first-merges.js";

const encoding = GptEncoding.getEncodingApi("o200k_base", () => FIRST_MERGES);

/** Estimates tokens from a part of the o200k table. The result is never less than the exact count. */
export function tokenBound(text: string): number {
  return encoding.countTokens(text, { disallowedSpecial: new Set() });
}
