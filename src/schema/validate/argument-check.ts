import type { JsonObject, JsonSchema } from "../../model/json.js";
import { Position } from "../position.js";
import { loosened } from "./loosen.js";
import { compilePattern } from "./patterns.js";
import { validatorOf, type Problem } from "./validator.js";

/** Returns the arguments to send, or a description of what is wrong with them. It never changes `input` in place. */
export type ArgumentCheck = (input: JsonObject) => { input: JsonObject } | { problems: string };

const PROBLEMS_SHOWN = 6;
/** One conversion can uncover the need for another, as when JSON text holds `"5"` for a number. */
const MOST_ROUNDS = 8;

/** If the schema cannot be compiled, the check accepts everything and leaves validation to the tool. */
export function argumentCheck(schema: JsonSchema): ArgumentCheck {
  const validator = validatorOf(schema, "request", compilePattern);
  if (!validator) return (input) => ({ input });
  let root: Position | undefined;
  return (given) => {
    for (let input = given, round = 0; ; round++) {
      const problems = validator.problemsOf(input);
      if (problems.length === 0) return { input };
      root ??= Position.root(validator.schema);
      const pointers = problems.map(({ instancePath }) => instancePath);
      const next = round < MOST_ROUNDS ? loosened(input, root, pointers) : input;
      if (next === input) return { problems: describe(problems) };
      input = next;
    }
  };
}

function describe(problems: readonly Problem[]): string {
  const lines = problems.slice(0, 100).map(({ instancePath, message, params }) => {
    const detail: unknown =
      params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
    return `${instancePath.slice(1).replaceAll("/", ".") || "the input"} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail).slice(0, 300)}`}`;
  });
  return [...new Set(lines)].slice(0, PROBLEMS_SHOWN).join("; ");
}
