import { parse } from "node:path";
import { isLeafType, type GraphQLField, type GraphQLSchema } from "graphql";
import type { GraphqlBinding, GraphqlConnection } from "../../model/connection.js";
import { ProjectError } from "../../model/errors.js";
import { compareText } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import { shortFolderName, variableName } from "../../model/names.js";
import type { Server, SourceTool } from "../../model/server.js";
import { isFetched } from "../../model/source.js";
import { counted, shorten } from "../../model/text.js";
import { checkOptions, listVariables, recordedSource, type LoadLocated } from "../located-source.js";
import { readSchema } from "./read-schema.js";
import { defaultSelection } from "./selection.js";
import { innermost, notesOf, TypeSchemas, wrapped } from "./type-schemas.js";

/** Each field of the query and mutation types is a tool. */
export const loadServer: LoadLocated = async (typed, label, context) => {
  checkOptions(typed, label);
  const schema = await readSchema(typed, label, context);
  const place = isFetched(typed) ? (URL.parse(typed.location)?.hostname ?? "") : parse(typed.location).name;
  const name = typed.folder ?? (/^([\d.]*|localhost|schema|\[.*)$/i.test(place) ? "graphql" : shortFolderName(place));
  const warn = (message: string): void => context.warn(`${name}: ${message}`);
  const queries = Object.values(schema.getQueryType()?.getFields() ?? {});
  const mutations = Object.values(schema.getMutationType()?.getFields() ?? {});
  const subscriptions = Object.values(schema.getSubscriptionType()?.getFields() ?? {});
  const count = queries.length + mutations.length;
  if (count === 0)
    throw new ProjectError(
      "bad-input",
      `${label} has no query or mutation.`,
      "Give the whole schema, with its Query type.",
    );
  if (count > LIMITS.toolsPerServer)
    throw new ProjectError(
      "limit",
      `${label} is past the limit of ${counted(LIMITS.toolsPerServer, "tool")}.`,
      "Give a smaller schema.",
    );
  if (subscriptions.length > 0)
    warn(
      `skipped ${counted(subscriptions.length, "subscription")}, which no single call can serve: ${shorten(subscriptions.map((one) => one.name).join(", "), 300)}.`,
    );

  const schemas = new TypeSchemas();
  const taken = new Set(queries.map((field) => field.name));
  const tools = [
    ...queries.map((field) => toolOf(field.name, "query", field, schema, schemas)),
    ...mutations.map((field) =>
      toolOf(taken.has(field.name) ? `${field.name}_mutation` : field.name, "mutation", field, schema, schemas),
    ),
  ];
  const { source, secrets } = recordedSource(typed, name);
  const baseUrl = source.baseUrl ?? (isFetched(source) ? source.location : undefined);
  const variable = {
    name: variableName(name, "base url"),
    purpose: baseUrl ? "optional, another endpoint" : "the endpoint",
  };
  if (!baseUrl) warn(`a schema names no endpoint. Before a call, give --base-url or set ${variable.name}.`);
  const connection: GraphqlConnection = {
    kind: "graphql",
    ...(baseUrl && { baseUrl }),
    ...(source.headers && { headers: source.headers }),
  };
  const server: Server<SourceTool> = {
    name,
    connection,
    variables: [variable],
    tools: tools.sort((a, b) => compareText(a.name, b.name)),
    definitions: schemas.definitions(),
  };
  listVariables(server, connection);
  return { server, secrets };
};

function toolOf(
  name: string,
  operation: GraphqlBinding["operation"],
  field: GraphQLField<unknown, unknown>,
  schema: GraphQLSchema,
  schemas: TypeSchemas,
): SourceTool {
  const type = innermost(field.type);
  const input = schemas.inputs(field.args);
  const variables = Object.fromEntries(
    field.args.map((one) => [one.name, String(one.type)] as const).sort(([a], [b]) => compareText(a, b)),
  );
  const selected = isLeafType(type) ? undefined : defaultSelection(type, schema, schemas);
  let key = "select";
  while (Object.hasOwn(variables, key)) key = `_${key}`;
  if (selected)
    input.properties[key] = {
      type: "string",
      description: `Fields of ${type.name} to get in place of the default, as in "id a { b }". Then pass the result's type.`,
    };
  return {
    name,
    ...notesOf(field),
    input: Object.keys(input.properties).length > 0 ? input : { ...input, maxProperties: 0 },
    output: wrapped(field.type, selected?.output ?? schemas.named(type)),
    ...(selected && { outputVaries: true }),
    ...(operation === "query" && { hints: { readOnly: true } }),
    binding: {
      kind: "graphql",
      operation,
      field: field.name,
      variables,
      ...(selected && { selection: { fields: selected.text, key } }),
    },
  };
}
