import { parse } from "graphql/language/parser.js";
import type { GraphqlBinding, GraphqlConnection } from "../../../model/connection.js";
import { messageOf, ProjectError } from "../../../model/errors.js";
import type { HttpBinding } from "../../../model/http.js";
import { isJsonObject, type JsonObject } from "../../../model/json.js";
import type { Tool } from "../../../model/server.js";
import { oneLine, shorten } from "../../../model/text.js";
import type { WholeResult } from "../../call-options.js";
import { bindingOf, type Transport, type TransportContext } from "../transport.js";
import { HttpTransport } from "../http/transport.js";
import { ToolError } from "../../tool-error.js";

const POST: HttpBinding = {
  kind: "http",
  method: "POST",
  path: "",
  body: { mediaType: "application/json" },
  accept: "application/graphql-response+json, application/json",
};
const MAX_TOKENS = 20_000;

/** A response with `errors` makes the call throw, and the error's `body` then holds any partial data. */
export function open(connection: GraphqlConnection, context: TransportContext): Transport {
  const describe = (name: string): Tool => ({ name, function: name, input: true, binding: POST });
  const hasErrors = (body: unknown): boolean =>
    isJsonObject(body) && Array.isArray(body.errors) && body.errors.length > 0;
  const http = new HttpTransport({ ...connection, kind: "http" }, { ...context, describe }, hasErrors);
  const call: Transport["call"] = async ({ server, tool, input, options }) => {
    const request = requestOf(tool, bindingOf(context, tool, "graphql"), input);
    let whole: WholeResult | undefined;
    const onResult = (result: WholeResult): void => {
      whole = result;
      options.onResult?.(result);
    };
    const failure = (words: string): ToolError =>
      new ToolError(words, { server, tool, status: whole?.status, body: whole?.body });
    const posted = http.call({ server, tool, input: { body: request }, options: { ...options, onResult } });
    const body = await posted.catch((error: unknown) => {
      const errors = error instanceof ToolError && isJsonObject(error.body) ? error.body.errors : undefined;
      if (!Array.isArray(errors) || whole?.status === 401 || whole?.status === 403) throw error;
      const words = errors.map((one) => String(isJsonObject(one) ? one.message : one)).join("; ");
      throw failure(shorten(oneLine(words), 1_000));
    });
    if (isJsonObject(body) && isJsonObject(body.data)) return body.data[tool];
    throw failure("The answer is not GraphQL: it has no data.");
  };
  return { call, close: () => http.close() };
}

/** Values are sent only as variables, never in the query's text. The field gets the tool's name as its alias. */
function requestOf(
  tool: string,
  { operation, field, variables, selection }: GraphqlBinding,
  input: JsonObject,
): JsonObject {
  const given = Object.keys(input).filter((key) => input[key] !== undefined && key !== selection?.key);
  const stray = given.find((key) => !Object.hasOwn(variables, key));
  if (stray !== undefined)
    throw new ProjectError(
      "usage",
      `${tool} has no argument ${JSON.stringify(stray)}.`,
      `It takes: ${Object.keys(variables).join(", ") || "none"}.`,
    );
  const list = (item: (key: string) => string): string => (given.length > 0 ? `(${given.map(item).join(", ")})` : "");
  const own = selection && input[selection.key];
  const fields =
    own === undefined || own === null ? selection && `{ ${selection.fields} }` : selectionSet(String(own), tool);
  const query = `${operation} ${tool}${list((key) => `$${key}: ${variables[key]}`)} { ${tool === field ? "" : `${tool}: `}${field}${list((key) => `${key}: $${key}`)} ${fields ?? ""} }`;
  return { query, operationName: tool, variables: Object.fromEntries(given.map((key) => [key, input[key] ?? null])) };
}

/** The caller's selection must be a single selection set. Otherwise it could close the field and call another one. */
function selectionSet(text: string, tool: string): string {
  const braced = text.trimStart().startsWith("{") ? `${text}\n` : `{ ${text}\n}`;
  try {
    if (parse(braced, { noLocation: true, maxTokens: MAX_TOKENS }).definitions.length === 1) return braced;
    throw new Error("it closes its braces too early");
  } catch (error) {
    throw new ProjectError(
      "usage",
      `The selection for ${tool} is not valid: ${messageOf(error)}`,
      'Write fields alone, as in "id owner { name }".',
    );
  }
}
