import fc from "fast-check";
import { expect, test } from "vitest";
import { messageCap } from "../../../src/runtime/transports/mcp/framing.js";
import { lineSplitter } from "../../../src/platform/lines.js";

test("lines come out the same however the bytes are cut, with each long one reported once", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\r") });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 30 }), (lines, chunkSize) => {
    const got = [];
    const take = lineSplitter(
      12,
      (text) => got.push(text),
      () => got.push(null),
    );
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    for (let start = 0; start < bytes.length; start += chunkSize) take(bytes.subarray(start, start + chunkSize));
    expect(got).toEqual(lines.map((text) => (Buffer.byteLength(text) > 12 ? null : text)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the message cap comes from the option, then the variable, then the default", () => {
  const env = (value) => ({ MCP_PROJECT_MAX_MESSAGE_BYTES: value });
  expect([messageCap(5, env("9")), messageCap(undefined, env("9")), messageCap(undefined, env(""))]).toEqual([
    5,
    9,
    2 ** 26,
  ]);
  expect(() => messageCap(undefined, env("100MB"))).toThrow("MCP_PROJECT_MAX_MESSAGE_BYTES is not a positive number");
});
