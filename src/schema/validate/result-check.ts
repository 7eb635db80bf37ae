import type { JsonSchema } from "../../model/json.js";
import { withExactIntegers } from "../exact-integers.js";
import { validatorOf } from "./validator.js";

/** Describes where a value does not match the schema, or returns undefined if it matches. */
export type ResultCheck = (value: unknown) => string | undefined;

/** A schema that cannot be compiled accepts every value, since problems with a schema are reported at generation. */
export async function resultCheck(schema: JsonSchema): Promise<ResultCheck> {
  const hasPattern = /"pattern":"|"patternProperties":/.test(JSON.stringify(schema));
  const compilePattern = hasPattern ? (await import("./patterns.js")).compilePattern : () => undefined;
  const validator = validatorOf(schema, "response", compilePattern);
  return (value) => {
    if (!validator?.problemsOf(value).length) return undefined;
    // A result gives an integer that is too large for a double as a digit string.
    const problem = validator.problemsOf(withExactIntegers(validator.schema, value)).at(-1);
    return problem && `result${problem.instancePath} ${problem.message}`;
  };
}
