// The build puts this module's value in its place, since the whole table takes 50 MB to load.
import ranks from "gpt-tokenizer/bpeRanks/o200k_base";

// Byte-pair encoding applies its merges in order of rank, so stopping early can only give more tokens.
// A fifth of the table leaves a margin for models with other tokenizers.
export const FIRST_MERGES = ranks.slice(0, 40_000);
