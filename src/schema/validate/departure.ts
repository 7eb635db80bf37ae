import { isJsonObject, type JsonSchema } from "../../model/json.js";
import { validatorOf } from "./validator.js";

/** Says where a value departs from the schema, or nothing where it fits. */
export type DepartureCheck = (value: unknown) => string | undefined;

/** A schema that cannot be compiled finds no fault: it was already reported when the tree was generated. */
export function departureCheck(schema: JsonSchema): DepartureCheck {
  const validate = validatorOf(isJsonObject(schema) ? { ...schema, $async: false } : schema);
  if (!validate) return () => undefined;
  return (value) => {
    try {
      const error = validate(value) ? undefined : validate.errors?.at(-1);
      return error && `result${error.instancePath} ${error.message}`;
    } catch {
      // A schema that refers only to itself overflows the stack, which says nothing of the value.
      return undefined;
    }
  };
}
