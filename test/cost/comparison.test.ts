import { expect, test } from "vitest";
import { saving } from "../../src/cost/report/comparison.js";

test.each([
  { given: [25, 100], want: "75.0% less" },
  { given: [1, 1_000_000], want: "99.9% less" },
  { given: [300, 100], want: "200.0% more" },
  { given: [5, 5], want: "the same" },
  { given: [0, 0], want: "" },
])("$given reads as $want", ({ given, want }) => expect(saving(...given)).toBe(want));
