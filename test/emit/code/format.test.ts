import { expect, test } from "vitest";
import { printDeclarations } from "../../../src/emit/code/server-code.js";
import { formatStatements } from "../../../src/emit/code/format.js";

test("a statement that prettier refuses does not harm the others", async () => {
  const results = await formatStatements(["type A=1", "type = ;", "interface B {\nb?: (1 | 2)\n}"]);
  expect(results).toEqual(["type A = 1;", expect.any(Error), "interface B {\n  b?: 1 | 2;\n}"]);
});

test("a type that cannot be printed is widened, with a warning", async () => {
  const node = Array.from({ length: 50_000 }).reduce((items) => ({ kind: "array", items }), { kind: "null" });
  const definition = { label: "Deep", origin: "output", place: "shop/a: the output schema", node };
  const warnings = [];
  const texts = await printDeclarations(
    [definition],
    ({ label }) => label,
    (message) => warnings.push(message),
  );
  expect(texts.get(definition)).toBe("export type Deep = unknown;");
  expect(warnings).toEqual([expect.stringContaining("shop/a: the output schema could not be printed")]);
});
