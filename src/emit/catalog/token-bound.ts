import { GptEncoding } from "gpt-tokenizer/GptEncoding";
import { FIRST_MERGES } from "./first-merges.js";

const encoding = GptEncoding.getEncodingApi("o200k_base", () => FIRST_MERGES);

/** Never less than the o200k token count. */
export function tokenBound(text: string): number {
  return encoding.countTokens(text, { disallowedSpecial: new Set() });
}
