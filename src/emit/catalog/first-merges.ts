// The build inlines this module's value, because loading the whole table takes 50 MB of memory.
import ranks from "gpt-tokenizer/bpeRanks/o200k_base";

// Byte-pair encoding applies its merges in order of rank, so stopping early can only give more tokens.
// A fifth of the table leaves a margin for models with other tokenizers.
export const FIRST_MERGES = ranks.slice(0, 40_000);
