import { expect, test } from "vitest";
import { redact } from "../../src/secrets/redact.js";

test.each([
  { given: ["bad key k-93jd0 (k-93jd0)", "k-93jd0"], want: "bad key *** (***)" },
  { given: ["token abc.def.ghi expired", "Bearer abc.def.ghi"], want: "token *** expired" },
  { given: ["got Bearer abc.def.ghi", "Bearer abc.def.ghi"], want: "got ***" },
  { given: ["?p=a%20b%26c%2Fd&q=a+b%26c%2Fd", "a b&c/d"], want: "?p=***&q=***" },
  { given: [JSON.stringify({ p: 'x"y\\z9' }), 'x"y\\z9'], want: '{"p":"***"}' },
  { given: ["Bearer%20hunter2", "hunter2"], want: "Bearer%20***" },
  { given: ["id_0123456789abcdef_x", "0123456789abcdef"], want: "id_***_x" },
  { given: ["first-secret-longer", "first-secret", "first-secret-longer"], want: "***" },
  { given: ["a (b+)*$& c", "(b+)*$&"], want: "a *** c" },
  { given: ["x \ud800broken y", "\ud800broken"], want: "x *** y" },
  { given: ["k /wJ7aLr4XUt9nFE2MI8K7/bPx", "/wJ7aLr4XUt9nFE2MI8K7/bPx"], want: "k ***" },
])("hides the secret in $given.0", ({ given: [text, ...secrets], want }) => {
  expect(redact(text, secrets)).toBe(want);
});

test.each(["", "1", "true", "false", "eu", "8080", "postgres", "/srv/data", "C:\\Data", "search"])(
  "leaves text alone for the value %j",
  (value) => {
    const text = "1 true false eu queue on 8080: postgres research in /srv/data or C:\\Data";
    expect(redact(text, [value])).toBe(text);
  },
);
