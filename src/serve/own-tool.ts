import { ProjectError } from "../model/errors.js";
import type { JsonObject } from "../model/json.js";
import type { WholeResult } from "../runtime/call-options.js";
import { argumentCheck, type ArgumentCheck } from "../schema/validate/argument-check.js";
import { textResult, type CallContext, type ServedTool } from "./service.js";

interface OwnTool {
  name: string;
  description: string;
  properties: JsonObject;
  required?: string[];
  readOnly?: boolean;
}

/** Defines a tool that we implement ourselves. Its input is validated against `properties` before `answer` runs. */
export function ownTool<Input>(
  { name, description, properties, required, readOnly }: OwnTool,
  answer: (input: Input, context: CallContext) => Promise<string | WholeResult>,
): ServedTool {
  const inputSchema = { type: "object", properties, ...(required && { required }) };
  let check: ArgumentCheck | undefined;
  return {
    definition: { name, description, inputSchema, ...(readOnly && { annotations: { readOnlyHint: true } }) },
    async call(given, context) {
      const checked = (check ??= argumentCheck({ ...inputSchema, additionalProperties: false }))(given);
      if ("problems" in checked) throw new ProjectError("usage", `${name}: ${checked.problems}.`);
      const result = await answer(checked.input as Input, context);
      return typeof result === "string" ? textResult(result) : result;
    },
  };
}
