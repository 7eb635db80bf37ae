import { Ajv, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { objectOr, type JsonSchema } from "../../model/json.js";

const LENIENT: Options = { strict: false, meta: false, validateSchema: false, validateFormats: false, logger: false };

/** Compiles a server's schema in the JSON Schema draft that it declares. Returns undefined if that fails. */
export function validatorOf(schema: JsonSchema, options: Options = {}): ValidateFunction | undefined {
  const Dialect = /draft-0[467]/.test(String(objectOr(schema).$schema)) ? Ajv : Ajv2020;
  try {
    return new Dialect({ ...LENIENT, ...options }).compile(schema);
  } catch {
    return undefined;
  }
}
