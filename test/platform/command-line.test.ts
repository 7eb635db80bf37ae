import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCommand, splitCommand } from "../../src/platform/command-line.js";

test.each([
  { given: "  uvx \t notes\n--fast ", want: ["uvx", "notes", "--fast"] },
  { given: `srv "two words" 'it"s' a"b c"d ""`, want: ["srv", "two words", 'it"s', "ab cd", ""] },
  { given: String.raw`C:\bin\srv.exe D:\ \\nas\share\ x`, want: ["C:\\bin\\srv.exe", "D:\\", "\\\\nas\\share\\", "x"] },
  { given: String.raw`srv "C:\Old Notes\" --dir=".\a b\"`, want: ["srv", "C:\\Old Notes\\", "--dir=.\\a b\\"] },
  { given: String.raw`srv old\ notes "{\"a\":1}"`, want: ["srv", "old notes", '{"a":1}'] },
  { given: "srv \\\n  --fast", want: ["srv", "--fast"] },
  { given: "srv ~/notes '~/x' a~", want: ["srv", "${userHome}/notes", "~/x", "a~"] },
  { given: `srv $KEY "Bearer $KEY" '$KEY' pa$WORD`, want: ["srv", "${KEY}", "Bearer ${KEY}", "$KEY", "pa$WORD"] },
  { given: "srv ${DIR:-a b}", want: ["srv", "${DIR:-a b}"] },
  { given: "srv http://h/?a=1&b=2 pkg>=2 'a | b'", want: ["srv", "http://h/?a=1&b=2", "pkg>=2", "a | b"] },
])("splits $given", ({ given, want }) => {
  expect(splitCommand(given)).toEqual(want);
});

test.each([
  { given: 'srv "open', want: "never closes" },
  { given: " ", want: "no program" },
  { given: "cd x && srv", want: "operator &&" },
  { given: "cd x; srv", want: "operator ;" },
  { given: "srv | tee log", want: "operator |" },
  { given: "srv 2>/dev/null", want: "operator 2>" },
  { given: "srv $(pwd)", want: "operator $(" },
])("refuses $given", ({ given, want }) => {
  expect(() => splitCommand(given)).toThrow(want);
});

test("leading assignments are the environment", () => {
  const want = { command: "srv", args: ["C=3"], env: { A: "x y", B: "" } };
  expect(parseCommand(splitCommand('A="x y" B= srv C=3'))).toEqual(want);
  expect(() => parseCommand(["A=1"])).toThrow("no program");
});

test("quoted words come back as they were, and any other line splits or is refused", () => {
  const word = fc.string({ unit: fc.constantFrom(..."aZ \\\"'$|&;~{}=:\né") });
  const quote = (text) => `'${text.replaceAll("'", `'"'"'`)}'`;
  const property = fc.property(fc.array(word, { minLength: 1 }), (words) => {
    expect(splitCommand(words.map(quote).join(" "))).toEqual(words);
    try {
      splitCommand(words.join(""));
    } catch (error) {
      expect(error.code).toBe("usage");
    }
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
