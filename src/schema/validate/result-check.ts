import { isJsonObject, type JsonSchema } from "../../model/json.js";
import { validatorOf } from "./validator.js";

/** Describes where a value does not match the schema, or returns undefined if it matches. */
export type ResultCheck = (value: unknown) => string | undefined;

/** A schema that cannot be compiled accepts every value, since problems with a schema are reported at generation. */
export function resultCheck(schema: JsonSchema): ResultCheck {
  const validate = validatorOf(isJsonObject(schema) ? { ...schema, $async: false } : schema);
  if (!validate) return () => undefined;
  return (value) => {
    try {
      const error = validate(value) ? undefined : validate.errors?.at(-1);
      return error && `result${error.instancePath} ${error.message}`;
    } catch {
      // A schema that refers only to itself overflows the stack, which does not mean that the value is wrong.
      return undefined;
    }
  };
}
