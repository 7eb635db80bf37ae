import { spawn } from "node:child_process";
import { createInterface, type Interface } from "node:readline";
import { splitCommand } from "../../platform/command-line.js";
import { readConfigFile } from "../../hosts/config-file.js";
import { configPath } from "../../hosts/host-files.js";
import type { HttpEndpoint, Surroundings } from "../../model/endpoint.js";
import { logIn } from "../../runtime/auth/log-in.js";
import { logOut } from "../../runtime/auth/log-out.js";
import { resolveTarget } from "../../runtime/endpoints/resolve-target.js";
import type { McpTarget } from "../../model/connection.js";
import { ProjectError } from "../../model/errors.js";
import { didYouMean } from "../../model/nearest.js";
import { readLock } from "../../project/tree/read-lock.js";
import { has, positiveNumber, valueOf, type Arguments } from "../arguments.js";
import { contextOf } from "../common-arguments.js";
import { projectSources } from "../host-configs.js";
import { note, print } from "../terminal.js";

const LOGGED_OUT = {
  none: "There was no login for",
  revoked: "Logged out of",
  removed: "The login is removed, but the server did not revoke its tokens, which last until they expire:",
};

/** `login` and `logout`. */
export async function run(args: Arguments): Promise<number> {
  const context = contextOf(args);
  const endpoint = endpointOf(args.positionals[0] ?? "", context);
  if (args.commandName === "logout") {
    print(`${LOGGED_OUT[await logOut(endpoint.url, context.env)]} ${endpoint.label}`);
    return 0;
  }
  let pasted: Interface | undefined;
  const login = await logIn(endpoint, {
    env: context.env,
    scope: valueOf(args, "scope"),
    clientId: valueOf(args, "client-id"),
    clientMetadataUrl: valueOf(args, "client-metadata"),
    port: positiveNumber(args, "port"),
    visit(address, callback) {
      note(
        `Log in at this address:\n\n${address}\n\nIf the browser is on another machine, paste here the address that it ends on.`,
      );
      if (!has(args, "no-browser")) openBrowser(address);
      pasted = createInterface({ input: process.stdin });
      pasted.on(
        "line",
        (line) => line.trim() && !callback.offer(line) && note(`That is not it. It starts with ${callback.url}?`),
      );
    },
  }).finally(() => {
    pasted?.close();
    process.stdin.destroy();
  });
  print(
    `Logged in to ${endpoint.label}${login.tokens.refresh_token ? "" : ". The server gave no refresh token, so log in again when this one expires"}.`,
  );
  return 0;
}

function endpointOf(reference: string, context: Surroundings): HttpEndpoint {
  const targets = /^https?:/i.test(reference)
    ? new Map<string, McpTarget>([[reference, { via: "url", url: reference }]])
    : knownTargets(context);
  const target = targets.get(reference);
  if (!target)
    throw new ProjectError(
      "usage",
      `There is no MCP server ${JSON.stringify(reference)} here.`,
      didYouMean(reference, targets.keys(), "Give its URL."),
    );
  const endpoint = target.via === "client" ? undefined : resolveTarget(target, context);
  if (endpoint?.type === "http") return endpoint;
  throw new ProjectError(
    "usage",
    `${reference} has no URL, so there is nothing to log in to.`,
    "A local server takes its credentials from variables.",
  );
}

/** The tree's servers, and those of its configs, since one that needs a login is not in the tree yet. */
function knownTargets(context: Surroundings): Map<string, McpTarget> {
  const lock = readLock(context.treeDir);
  const configured = (lock?.sources.map(({ source }) => source) ?? projectSources(context.treeDir)).flatMap(
    (source) => {
      if (source.kind !== "mcp" || source.target.via !== "config") return [];
      const { target } = source;
      return [...readConfigFile(configPath(target.path, context), context).entries.keys()].map(
        (entry) => [entry, { ...target, entry }] as const,
      );
    },
  );
  const generated =
    lock?.servers.flatMap(({ name, connection }) =>
      connection.kind === "mcp" ? [[name, connection.target] as const] : [],
    ) ?? [];
  return new Map<string, McpTarget>([...configured, ...generated]);
}

/** With no shell, since the address comes from the server. */
function openBrowser(address: string): void {
  const usual =
    process.platform === "darwin"
      ? ["open"]
      : process.platform === "win32"
        ? ["rundll32", "url.dll,FileProtocolHandler"]
        : ["xdg-open"];
  const [command = "", ...words] = process.env.BROWSER ? splitCommand(process.env.BROWSER) : usual;
  spawn(command, [...words, address], { stdio: "ignore", detached: true })
    .on("error", () => note(`${command} could not be started, so open the address yourself.`))
    .unref();
}
