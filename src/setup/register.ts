import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseConfig } from "../platform/config-text.js";
import { removeFromJson, removeFromToml, setInJson, setInToml } from "./edit-config.js";
import { projectFileOf, userFileOf } from "../hosts/host-files.js";
import type { Host } from "../hosts/hosts.js";
import { ownServeArguments } from "../hosts/own-entry.js";
import { readText } from "../platform/disk.js";
import { replaceFile } from "../platform/replace-file.js";
import { MAIN_SCRIPT, MANIFEST_FILE } from "../export/manifest.js";
import { encodeLike } from "../model/encoding.js";
import { ProjectError } from "../model/errors.js";
import { isJsonObject, objectOr, sortKeys, type Json, type JsonObject } from "../model/json.js";
import { isInside, portablePath, shownPath } from "../model/paths.js";
import { realPath } from "../platform/paths.js";

/** One word of a command. A path is marked, because how it is written depends on the host and the scope. */
export type Word = string | { path: string };

export interface Registration {
  host: Host;
  scope?: "project" | "user" | undefined;
  name: string;
  /** When this is absent, the entry is removed. */
  command?: Word[] | undefined;
  variables?: string[];
  dryRun?: boolean;
}

export interface Registered {
  file: string;
  outcome: "added" | "updated" | "removed" | "unchanged";
  entry?: JsonObject;
}

/** Adds, updates or removes one entry of a host's config, and changes no other byte. */
export function register(request: Registration): Registered {
  const { host, name, command, scope = host.projectFiles.length > 0 ? "project" : "user" } = request;
  if (!/^[\w-]{1,64}$/.test(name))
    throw new ProjectError(
      "usage",
      `${JSON.stringify(name)} cannot be a server's name.`,
      "Use letters, digits, dashes and underscores.",
    );
  const file = scope === "user" ? userFileOf(host, process.env) : projectFileOf(host, process.cwd());
  if (!file) throw new ProjectError("usage", `${host.title} has no config for a project.`, "Use --scope user.");
  const refusal = (reason: string, fix: string): ProjectError =>
    new ProjectError("bad-input", `${shownPath(file)} ${reason}, so it was left alone.`, fix);

  const text = existsSync(file) ? readText(file, "config") : "";
  const root = (parseConfig(text, file) ?? {}) as Json;
  const outer = isJsonObject(root) && root[host.serversKey];
  const path =
    host.commandIsList && isJsonObject(outer) && isJsonObject(outer.servers) && !outer.servers.type
      ? [host.serversKey, "servers"]
      : [host.serversKey];
  const serversIn = (value: Json): Json | undefined =>
    path.reduce<Json | undefined>((own, key) => (isJsonObject(own) ? (own[key] ?? {}) : undefined), value);
  const servers = serversIn(root);
  if (!isJsonObject(servers)) throw refusal(`has no object under "${host.serversKey}"`, "Fix it first.");
  const old = Object.hasOwn(servers, name) ? servers[name] : undefined;
  if (old !== undefined && !ownServeArguments(old) && !isReplaceableExport(old, request))
    throw refusal(`has another server named ${name}`, "Choose a name with --name.");

  const known = objectOr(old);
  const entry = command && entryOf(host, command, request.variables ?? [], scope, known);
  const changed = Object.entries(entry ?? {}).filter(([key, value]) => !isSame(known[key], value));
  if (entry ? changed.length === 0 : old === undefined) return { file, outcome: "unchanged", entry };
  let next: string;
  if (file.endsWith(".toml"))
    next = entry
      ? setInToml(text, host.serversKey, name, Object.fromEntries(changed))
      : removeFromToml(text, host.serversKey, name);
  else if (!entry) next = removeFromJson(text, [...path, name]);
  else
    next =
      old === undefined
        ? setInJson(text, [...path, name], entry)
        : changed.reduce((own, [key, value]) => setInJson(own, [...path, name, key], value), text);

  const { [name]: _, ...others } = servers;
  const wanted = entry ? { ...others, [name]: { ...known, ...entry } } : others;
  if (
    !readsAs(
      next,
      file,
      (after) =>
        isSame(serversIn(after), wanted) && isSame(without(after, host.serversKey), without(root, host.serversKey)),
    )
  )
    throw refusal(
      "is laid out in a way that cannot be edited safely",
      `Make the change by hand${entry ? `: ${JSON.stringify(entry)}` : "."}`,
    );
  if (!request.dryRun) replaceFile(file, existsSync(file) ? encodeLike(readFileSync(file), next) : next);
  return { file, outcome: !entry ? "removed" : old === undefined ? "added" : "updated", entry };
}

/** Whether the entry runs one of our exports. When registering, it must be the same export that is being registered. */
function isReplaceableExport(entry: Json, { command }: Registration): boolean {
  if (!isJsonObject(entry)) return false;
  const word = [entry.command, entry.args]
    .flat()
    .map((one) => String(one).replaceAll("\\", "/"))
    .find((one) => one.endsWith(`/${MAIN_SCRIPT}`));
  if (!word) return false;
  const folder = resolve(word.slice(0, -MAIN_SCRIPT.length).replace(/^\$\{\w+(:-\.)?\}/, "."));
  // A deleted folder cannot be checked. Replacing its entry is safe unless the entry sets variables.
  if (!existsSync(folder)) return !entry.env && !entry.environment;
  if (!command) return existsSync(join(folder, MANIFEST_FILE));
  return command.some((one) => typeof one !== "string" && one.path === join(realPath(folder), MAIN_SCRIPT));
}

function entryOf(host: Host, words: Word[], variables: string[], scope: string, known: JsonObject): JsonObject {
  const [command = "", ...args] = words.map((word) => {
    // A desktop app may not have Node on its PATH, so a user's config gets the full path. A project's is shared.
    if (typeof word === "string") return word === "node" && scope === "user" ? process.execPath : word;
    return scope === "project" && isInside(".", word.path)
      ? (host.projectPrefix ?? "./") + portablePath(".", word.path)
      : word.path;
  });
  const entry: JsonObject = {
    ...host.entry,
    ...(host.commandIsList ? { command: [command, ...args] } : { command, args }),
  };
  if (variables.length > 0 && host.forwards === "env_vars")
    entry.env_vars = [...new Set([known.env_vars ?? [], variables].flat())];
  if (variables.length > 0 && host.forwards === "env")
    entry.env = {
      ...Object.fromEntries(variables.map((one) => [one, `$${one}`])),
      ...(isJsonObject(known.env) && known.env),
    };
  return entry;
}

function readsAs(text: string, file: string, test: (value: Json) => boolean): boolean {
  try {
    return test((parseConfig(text, file) ?? {}) as Json);
  } catch {
    return false;
  }
}

function without(value: Json, key: string): Json {
  return Object.fromEntries(Object.entries(value ?? {}).filter(([own]) => own !== key));
}

function isSame(a: Json = null, b: Json = null): boolean {
  const written = (value: Json): string =>
    JSON.stringify(sortKeys(value), (_, item: unknown) => (typeof item === "bigint" ? String(item) : item));
  return written(a) === written(b);
}
