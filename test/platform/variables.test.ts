import fc from "fast-check";
import { expect, test } from "vitest";
import { variablesIn, withVariables } from "../../src/platform/variables.js";

const ENV = { HOST: "h.example", EMPTY: "", HOME: "/home/ada", USERPROFILE: "/home/ada", MCP_INPUT_API_KEY: "k" };
const expand = (text, env = ENV) =>
  withVariables({ env, workspaceFolder: "/srv/app" }, "the server", (fill) => fill(text, "URL"));

test.each([
  { given: "${HOST}/${env:HOST}", want: "h.example/h.example" },
  { given: "${NONE:-a:b} ${EMPTY:-c} ${HOST:-d} ${env:NONE:-}", want: "a:b c h.example " },
  { given: "${NONE:-${userHome}/x}", want: "/home/ada/x" },
  { given: "${workspaceFolder} ${workspaceFolderBasename}", want: "/srv/app app" },
  { given: "${input:api-key}", want: "k" },
  { given: "[${EMPTY}] $5 {x} $${HOST}", want: "[] $5 {x} $h.example" },
  { given: "${$}{HOST}", want: "${HOST}" },
])("expands $given", ({ given, want }) => {
  expect(expand(given)).toBe(want);
});

test("names every unset variable once", () => {
  expect(() => expand("${A}${env:B}${A}${input:pin}${toString}")).toThrow(
    expect.objectContaining({
      code: "unset-variable",
      reason: expect.stringContaining("A, B, MCP_INPUT_PIN (for ${input:pin}), toString are not set"),
    }),
  );
});

test.each(["${config:hidden}", "${hidden", "${}", "${A:?hidden}", "${ hidden }"])("refuses %s unquoted", (given) => {
  expect(() => expand(given)).toThrow(
    expect.objectContaining({ code: "bad-input", message: expect.not.stringContaining("hidden") }),
  );
});

test("lists the variables that a text reads", () => {
  expect(variablesIn("${A} ${env:B} ${C:-${D}} ${A} ${userHome} ${input:x}")).toEqual([
    "A",
    "B",
    "C",
    "D",
    "MCP_INPUT_X",
  ]);
});

test("a value arrives as it is, and no placeholder passes in silence", () => {
  const text = fc.string({ unit: fc.constantFrom("$", "{", "}", "${", "HOST", ":-", "env:", "&", "\n") });
  const property = fc.property(text, (given) => {
    expect(expand("<${V}>", { V: given })).toBe(`<${given}>`);
    let result;
    try {
      result = expand(given);
    } catch (error) {
      expect(error.name).toBe("ProjectError");
      return;
    }
    expect(result === given).toBe(!given.includes("${"));
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
