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
const MOST_TOKENS = 20_000;

/** Posts a request to the endpoint, and gives its `data`. With `errors` it throws, and `body` holds any partial data. */
function graphqlPoster(connection: GraphqlConnection, context: TransportContext): Transport["call"] {
  const describe = (name: string): Tool => ({ name, function: name, input: true, binding: POST });
  const http = new HttpTransport(
    { ...connection, kind: "http" },
    { ...context, describe },
    (body) => isJsonObject(body) && Array.isArray(body.errors) && body.errors.length > 0,
  );
  return async ({ server, tool, input: request, options }) => {
    let whole: WholeResult | undefined;
    const onResult = (result: WholeResult): void => {
      whole = result;
      options.onResult?.(result);
    };
    const posted = http.call({ server, tool, input: { body: request }, options: { ...options, onResult } });
    const body = await posted.catch((error: unknown) => {
      const errors = error instanceof ToolError && isJsonObject(error.body) ? error.body.errors : undefined;
      if (!Array.isArray(errors) || whole?.status === 401 || whole?.status === 403) throw error;
      const words = errors.map((one) => String(isJsonObject(one) ? one.message : one)).join("; ");
      throw new ToolError(shorten(oneLine(words), 1_000), {
        server,
        tool,
        status: whole?.status,
        body: whole?.body,
      });
    });
    if (isJsonObject(body) && isJsonObject(body.data)) return body.data;
    throw new ToolError("The answer is not GraphQL: it has no data.", {
      server,
      tool,
      status: whole?.status,
      body,
    });
  };
}

export function open(connection: GraphqlConnection, context: TransportContext): Transport {
  const post = graphqlPoster(connection, context);
  return {
    async call(request) {
      const { tool, input } = request;
      const binding = bindingOf(context, tool, "graphql");
      return ((await post({ ...request, input: requestOf(tool, binding, input) })) as JsonObject)[tool];
    },
    close: async () => {},
  };
}

/** Values travel as variables alone. The field answers under the tool's name. */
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

/** It must be one selection set, or it could close the field and call another. */
function selectionSet(text: string, tool: string): string {
  const braced = text.trimStart().startsWith("{") ? `${text}\n` : `{ ${text}\n}`;
  try {
    if (parse(braced, { noLocation: true, maxTokens: MOST_TOKENS }).definitions.length === 1) return braced;
    throw new Error("it closes its braces too early");
  } catch (error) {
    throw new ProjectError(
      "usage",
      `The selection for ${tool} is not valid: ${messageOf(error)}`,
      'Write fields alone, as in "id owner { name }".',
    );
  }
}
