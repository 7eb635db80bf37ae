import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { tokenCounter } from "../../src/cost/token-counter.js";

test("counting in parts equals counting the whole", () => {
  const count = tokenCounter();
  const bits = ['"description"', 'description"', '"', ":", "{", " ", "\n", "'s", "A", "é", "7", "語", "<|endoftext|>"];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...bits), maxLength: 30 }), (text) => {
      expect(count(text)).toBe(countTokens(text, { disallowedSpecial: new Set() }));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("counts one enormous word", () => {
  expect(tokenCounter()("a".repeat(400_000))).toBe(400_000 / 8);
});
