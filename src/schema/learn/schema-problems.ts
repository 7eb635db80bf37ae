import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { messageOf } from "../../model/errors.js";
import { isJsonObject, type JsonSchema } from "../../model/json.js";

/** Lists what is wrong in a schema that a user wrote. A `$ref` that leads nowhere is reported when it is typed. */
export function schemaProblems(written: JsonSchema): string[] {
  if (!isJsonObject(written)) return [];
  const { $schema, ...schema } = written;
  const problems = new Set<string>();
  const noteKeyword = (message: unknown): void => {
    const keyword = /unknown keyword: "(?!x-)(.*)"/s.exec(String(message))?.[1];
    if (keyword !== undefined) problems.add(`${JSON.stringify(keyword)} is not a keyword of JSON Schema`);
  };
  const ajv = new (/draft-0[467]/.test(String($schema)) ? Ajv : Ajv2020)({
    strict: false,
    strictSchema: "log",
    validateFormats: false,
    logger: { log: noteKeyword, warn: noteKeyword, error: () => {} },
  });
  try {
    if (ajv.validateSchema(schema)) ajv.compile(schema);
    else problems.add(ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: "schema" }));
  } catch (error) {
    if (!(error instanceof Ajv.MissingRefError)) problems.add(messageOf(error));
  }
  return [...problems];
}
