import { resolve } from "node:path";
import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  GraphQLError,
  isInputObjectType,
  isInputType,
  isInterfaceType,
  isObjectType,
  isOutputType,
  type GraphQLSchema,
  type IntrospectionQuery,
} from "graphql";
import { readText } from "../../platform/disk.js";
import { readAtMost } from "../../platform/http-stream.js";
import { seconds } from "../../platform/deadlines.js";
import { redact } from "../../secrets/redact.js";
import { urlEndpoint } from "../../runtime/endpoints/url-endpoint.js";
import { messageOf, ProjectError, systemCodeOf } from "../../model/errors.js";
import { isJsonObject } from "../../model/json.js";
import { LIMITS, tooDeep, tooLarge } from "../../model/limits.js";
import { isFetched, type LocatedSource } from "../../model/source.js";
import { oneLine, shorten } from "../../model/text.js";
import type { SourceContext } from "../source-reader.js";

const LONG_NESTING = new RegExp(`(?:\\[\\s*){${LIMITS.schemaDepth + 1}}`);

/** From SDL, saved introspection or a live endpoint. Real schemas break small rules, so none is validated. */
export async function readSchema(source: LocatedSource, label: string, context: SourceContext): Promise<GraphQLSchema> {
  const path = resolve(context.treeDir, source.location);
  if (isFetched(source)) context.watcher?.poll();
  else context.watcher?.file(path);
  const text = isFetched(source)
    ? await introspect(source, label, context)
    : readText(path, "schema").replace(/\r\n?/g, "\n");
  if (LONG_NESTING.test(text)) throw tooDeep(label, LIMITS.schemaDepth);
  try {
    if (!text.trimStart().startsWith("{"))
      return withKindsInPlace(buildSchema(text, { assumeValid: true, assumeValidSDL: true, noLocation: true }));
    const saved = JSON.parse(text) as { data?: IntrospectionQuery } & IntrospectionQuery;
    return buildClientSchema(saved.data ?? saved, { assumeValid: true });
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(label, LIMITS.schemaDepth);
    if (messageOf(error).startsWith("Unknown type"))
      throw new ProjectError(
        "bad-input",
        `${label} is not a whole schema. ${shorten(oneLine(messageOf(error)), 300)}`,
        "Define that type. Join a schema that is in several files into one.",
      );
    const [place] = (error instanceof GraphQLError && error.locations) || [];
    const reason = `${label} is not a GraphQL schema${place ? `, at line ${place.line}, column ${place.column}` : ""}: ${shorten(oneLine(messageOf(error)), 300)}`;
    throw new ProjectError("bad-input", reason, "Give SDL, or the JSON of an introspection query.");
  }
}

/** The one rule without which nothing can be selected or sent. */
function withKindsInPlace(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    const outputs = isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [];
    const inputs = isInputObjectType(type) ? Object.values(type.getFields()) : outputs.flatMap(({ args }) => args);
    const wrong = outputs.find((one) => !isOutputType(one.type)) ?? inputs.find((one) => !isInputType(one.type));
    if (wrong) throw new Error(`${wrong.name} in ${type.name} cannot have the type ${wrong.type}.`);
  }
  return schema;
}

async function introspect(
  { location, headers: written }: LocatedSource,
  label: string,
  context: SourceContext,
): Promise<string> {
  const { url, headers, secrets } = urlEndpoint(
    { via: "url", url: location, headers: written },
    { env: context.env, workspaceFolder: context.treeDir },
  );
  const timeoutMs = context.connectTimeoutMs ?? LIMITS.connectTimeoutMs;
  const ask = async (query: string): Promise<{ status: number; text: string }> => {
    const signal = AbortSignal.timeout(timeoutMs);
    const own = {
      "content-type": "application/json",
      accept: "application/graphql-response+json, application/json",
      ...headers,
    };
    // A redirect could take the headers elsewhere.
    const response = await fetch(url, {
      method: "POST",
      headers: own,
      body: JSON.stringify({ query }),
      signal,
      redirect: "manual",
    });
    const bytes = await readAtMost(response.body, LIMITS.documentBytes);
    if (!bytes) throw tooLarge(label);
    return { status: response.status, text: redact(new TextDecoder().decode(bytes), secrets) };
  };
  let last = { status: 0, text: "" };
  // An older server refuses the newer questions.
  for (const options of [{ inputValueDeprecation: true, oneOf: true }, { inputValueDeprecation: true }, {}]) {
    last = await ask(getIntrospectionQuery(options)).catch((error: unknown) => {
      if (error instanceof ProjectError) throw error;
      if (error instanceof Error && error.name === "TimeoutError")
        throw new ProjectError(
          "unreachable",
          `${label} gave no schema within ${seconds(timeoutMs)}.`,
          "If the server is slow, raise --connect-timeout SECONDS.",
        );
      const cause = error instanceof Error && error.cause ? error.cause : error;
      throw new ProjectError(
        "unreachable",
        `${label} could not be reached (${systemCodeOf(cause) ?? redact(messageOf(cause), secrets)}).`,
        "Check the address, and that the server is running.",
      );
    });
    if (/^\s*\{/.test(last.text) && /"__schema"\s*:\s*\{/.test(last.text)) return last.text;
    if (last.status !== 200 && last.status !== 400) break;
  }
  const words = errorsIn(last.text);
  if (last.status === 401 || last.status === 403)
    throw new ProjectError(
      "unauthorized",
      `${label} answered ${last.status}${words && `: ${words}`}`,
      "Pass valid credentials, as in --header 'Authorization: Bearer ${TOKEN}'.",
    );
  if (words)
    throw new ProjectError(
      "unreachable",
      `${label} refused introspection: ${words}`,
      "Where it is turned off, give the schema's file, and the endpoint as --base-url.",
    );
  throw new ProjectError(
    "unreachable",
    `${label} answered ${last.status}, and not in GraphQL.`,
    "Give the endpoint's own address, which often ends in /graphql. If this is a schema's file, download it and name the copy.",
  );
}

function errorsIn(text: string): string {
  try {
    const [first] = (JSON.parse(text) as { errors: unknown[] }).errors;
    return shorten(oneLine(String(isJsonObject(first) ? first.message : first)), 300);
  } catch {
    return "";
  }
}
