import { bodyKind, type HttpBinding } from "../../model/http.js";
import { isJsonObject, type Json, type JsonObject } from "../../model/json.js";
import { variableName } from "../../model/names.js";
import { routeOf, type Server, type Tool } from "../../model/server.js";
import { argumentCheck } from "../../schema/validate/argument-check.js";
import { selfContained } from "../../schema/prune.js";
import { hostKeys } from "../../serve/tools/served-tools.js";
import { sample } from "./sample.js";
import type { Exchange } from "../shipped/mock-upstream.js";
import type { SmokeCase, SmokeSetting } from "../shipped/smoke.js";

const MARK = "from-the-mock";

export function smokeSetting(servers: readonly Server[]): SmokeSetting {
  const addresses = Object.fromEntries(servers.map(({ name }) => [variableName(name, "base url"), name]));
  const names = servers
    .flatMap(({ variables = [] }) => variables.map(({ name }) => name))
    .filter((name) => !(name in addresses));
  return { addresses, variables: Object.fromEntries(names.map((name) => [name, madeUp(name)])) };
}

function madeUp(variable: string): string {
  return `made-up-${variable.toLowerCase()}`;
}

/** What is expected is worked out from the model alone, and not by the code that makes the request. */
export function smokeCase(name: string, server: Server, tool: Tool, all: readonly Server[]): SmokeCase {
  const schema = selfContained(tool.input, server.definitions);
  const check = argumentCheck(schema);
  const isValid = (value: Json): boolean => isJsonObject(value) && "input" in check(value);
  const input = sample(schema, (value) => isValid(value) && fillsPath(tool, value as JsonObject)) as
    JsonObject | undefined;
  // A made-up selection would be no GraphQL.
  if (input && tool.binding.kind === "graphql") delete input[tool.binding.selection?.key ?? ""];
  const spoiled = Object.keys(input ?? {}).flatMap((key) =>
    [[[]], 0.5, "?"].map((value) => ({ ...input, [key]: value })),
  );
  const badInput = [{}, ...spoiled].find((value) => !isValid(value));
  const keys = hostKeys(tool, server);
  const served = (value: JsonObject | undefined): JsonObject | undefined =>
    value && Object.fromEntries(Object.entries(value).map(([key, item]) => [keys.get(key) ?? key, item]));
  const common = { tool: name, input: served(input), badInput: served(badInput) };
  if (tool.uses) {
    const used = all.flatMap((owner) =>
      owner.tools.flatMap((one) => (tool.uses?.includes(`${owner.name}/${one.name}`) ? { owner, one } : [])),
    );
    return {
      ...common,
      upstream: used.map(({ owner, one }) =>
        exchangeOf(owner, one, sample(selfContained(one.output ?? { const: {} }, owner.definitions)) ?? {}),
      ),
    };
  }
  const { binding } = tool;
  const request =
    binding.kind === "http" ? httpRequest(binding, server, input ?? {}) : { line: tool.name, holds: [], body: input };
  return {
    ...common,
    upstream: [exchangeOf(server, tool, { mark: MARK })],
    request,
    ...(routeOf(tool)?.method !== "HEAD" && { result: MARK }),
  };
}

function exchangeOf(server: Server, tool: Tool, reply: Json): Exchange {
  const route = routeOf(tool);
  const isStructured = tool.binding.kind === "mcp" && tool.output !== undefined && !tool.outputFrom;
  return {
    server: server.name,
    operation: route ? `${route.method} ${barePath(route.path)}` : tool.name,
    reply,
    ...(isStructured && { isStructured }),
  };
}

function barePath(path: string): string {
  return path.replace(/\{[?&][^}]*\}|[?#].*/g, "");
}

function fillsPath({ binding }: Tool, input: JsonObject): boolean {
  const parameters = binding.kind === "http" ? (binding.parameters ?? []) : [];
  const isSendable = (place: string, value: Json | undefined): boolean =>
    place === "path"
      ? /^[\w-][^/]*$/.test(String(value)) && (typeof value !== "object" || Array.isArray(value))
      : place !== "header" || /^[ -~]*$/.test(String(value));
  return parameters.every(({ in: place, name, key = name }) => isSendable(place, input[key]));
}

function httpRequest(binding: HttpBinding, { connection }: Server, input: JsonObject): SmokeCase["request"] {
  const { method, path, parameters = [], body, security = [], credentials = {} } = binding;
  const fill = (_: string, wire: string): string => {
    const { key = wire, style } = parameters.find((one) => one.in === "path" && one.name === wire) ?? {};
    return (style === "label" ? "." : style === "matrix" ? `;${wire}=` : "") + String(input[key]);
  };
  const scalars = parameters.flatMap(({ in: place, name, key = name, mediaType }) => {
    const value = input[key];
    if (place === "path" || mediaType || value === undefined || typeof value === "object") return [];
    return place === "header" ? String(value).trim() : `${name}=${value}`;
  });
  const auth = connection.kind === "http" ? (connection.auth ?? {}) : {};
  const schemes = [
    ...Object.keys(security.find((one) => Object.keys(one).length > 0) ?? {}),
    ...Object.keys(credentials),
  ].flatMap((one) => auth[one] ?? []);
  const secrets = schemes.flatMap(({ type, variable }) => (type === "basic" ? [] : madeUp(variable)));
  const sent = body && bodyKind(body.mediaType) === "json" ? input[body.key ?? "body"] : undefined;
  return {
    line: `${method} ${barePath(path).replace(/\{([^}]*)\}/g, fill)}`,
    holds: [...scalars, ...secrets],
    body: sent,
  };
}
