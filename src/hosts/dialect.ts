import { globToRegExp } from "../model/glob.js";
import { isJsonObject, listOr, mapTexts, objectOr, type Json, type JsonObject } from "../model/json.js";
import { DOLLAR } from "../platform/variables.js";
import { FIELD_ALIASES, type Host } from "./hosts.js";

const TO_OUR_VARIABLES: Record<Host["variables"], (text: string) => string> = {
  braces: (text) => text,
  bare: (text) => text.replace(/\$([A-Za-z_]\w*)/g, "${$1}"),
  curly: (text) => TO_OUR_VARIABLES.none(text).replace(/\{(env|file):([^{}]+)\}/g, "${$1:$2}"),
  none: (text) => text.replaceAll("${", () => `${DOLLAR}{`),
};

/** Converts a host's entry to the form of `.mcp.json`. Some hosts disable servers in `root`, the whole file. */
export function inCommonDialect(name: string, raw: Json, root: JsonObject, host: Host | undefined): Json {
  if (!isJsonObject(raw)) return raw;
  const own = mapTexts(raw, TO_OUR_VARIABLES[host?.variables ?? "braces"]);
  const entry = Object.fromEntries(
    Object.entries(own).map(([key, value]) => [
      Object.hasOwn(FIELD_ALIASES, key.toLowerCase()) ? FIELD_ALIASES[key.toLowerCase()] : key,
      value,
    ]),
  ) as JsonObject;
  const { command, httpUrl, bearer_token_env_var: bearer, env_http_headers: headerNames, env_vars: forwarded } = entry;

  if (Array.isArray(command) && host?.commandIsList)
    Object.assign(entry, { command: command[0], args: command.slice(1) });
  // Older Zed configs write the command as an object with `path`, `args` and `env`.
  if (isJsonObject(command) && "path" in command) Object.assign(entry, command, { command: command.path });
  if (entry.type === "local" || entry.type === "remote") delete entry.type;
  if (httpUrl) Object.assign(entry, { url: httpUrl, type: "http" });
  else if (entry.url && host?.urlMeans) entry.type ??= host.urlMeans;
  if (bearer || headerNames) {
    const fromVariables = Object.entries(objectOr(headerNames)).map(([header, variable]) => [
      header,
      `\${${variable}:-}`,
    ]);
    entry.headers = {
      ...objectOr(entry.headers),
      ...Object.fromEntries(fromVariables),
      ...(bearer && { Authorization: `Bearer \${${bearer}}` }),
    };
  }
  if (forwarded) {
    const names = listOr(forwarded).map((one) => (isJsonObject(one) ? one.name : one));
    entry.env = {
      ...Object.fromEntries(names.map((variable) => [variable, `\${${variable}:-}`])),
      ...objectOr(entry.env),
    };
  }

  const { allowed, excluded } = host?.id === "gemini" ? objectOr(root.mcp) : {};
  const isOff =
    [excluded, root.disabledMcpServers].some((names) => listOr(names).includes(name)) ||
    (listOr(allowed).length > 0 && !listOr(allowed).includes(name));
  // A Zed entry with no command or URL is an extension, which only Zed can start.
  const isExtension = host?.id === "zed" && !entry.command && !entry.url;
  if (isOff || isExtension) entry.disabled = true;
  if (host?.id === "opencode" && root.tools) entry.toolSwitches = root.tools;
  return entry;
}

export function allowsTool(name: string, entry: Json | undefined, tool: string): boolean {
  const { includeTools, excludeTools, toolSwitches } = objectOr(entry);
  if (listOr(excludeTools).includes(tool) || (Array.isArray(includeTools) && !includeTools.includes(tool)))
    return false;
  const matches = (glob: string): boolean => globToRegExp(glob).test(`${name}_${tool}`);
  return Object.entries(objectOr(toolSwitches)).findLast(([glob]) => matches(glob))?.[1] !== false;
}
