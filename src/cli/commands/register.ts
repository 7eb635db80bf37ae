import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify as stringifyToml } from "smol-toml";
import manifest from "../../../package.json" with { type: "json" };
import { builtFile } from "../../platform/installation.js";
import { hostNamed } from "../../hosts/host-files.js";
import { isFolder } from "../../platform/disk.js";
import { exportedName, MAIN_SCRIPT } from "../../export/manifest.js";
import { ProjectError } from "../../model/errors.js";
import type { JsonObject } from "../../model/json.js";
import { oneOf } from "../../model/output.js";
import { shownPath } from "../../model/paths.js";
import { register, type Registration, type Word } from "../../setup/register.js";
import { variablesOf } from "../../runtime/endpoints/server-variables.js";
import { guardedTools } from "../../search/guarded-tools.js";
import { realPath } from "../../platform/paths.js";
import { has, refuseWithout, valueOf, type Arguments } from "../arguments.js";
import { contextOf, serversOf } from "../common-arguments.js";
import { limitsOf, modeOf, policyOf } from "../serve-arguments.js";
import { MODE_FLAGS, POLICY_FLAGS, SANDBOX_FLAGS, SELECTION_FLAGS } from "../table/flags.js";
import { note, print, printJson } from "../terminal.js";

const PASSED_ON = [MODE_FLAGS, SELECTION_FLAGS, POLICY_FLAGS, SANDBOX_FLAGS];
const PATH_FLAGS = new Set(["used-by", "audit"]);

export async function run(args: Arguments): Promise<number> {
  const [scope, exported] = [valueOf(args, "scope"), valueOf(args, "exported")];
  if (exported !== undefined) refuseWithout(args, "a tree, and not --exported", PASSED_ON);
  const host = hostNamed(args.positionals[0] ?? "");
  const name = valueOf(args, "name") ?? (exported === undefined ? manifest.name : exportedName(exported));
  const launch = has(args, "remove")
    ? {}
    : exported === undefined
      ? await serveCommand(args)
      : exportedCommand(exported);
  return registerAndSay(
    {
      host,
      name,
      scope: scope === undefined ? undefined : oneOf("--scope", scope, ["project", "user"] as const),
      dryRun: has(args, "dry-run"),
      ...launch,
    },
    has(args, "json"),
  );
}

function registerAndSay(request: Registration, asJson: boolean): number {
  const { file, outcome, entry } = register(request);
  const { name, host, dryRun } = request;
  if (asJson) printJson({ file, name, outcome, entry });
  else if (dryRun)
    print(`${shownPath(file)}: ${name} would be ${outcome}.${entry ? `\n${entryText(entry, file)}` : ""}`);
  else
    print(
      `${shownPath(file)}: ${name} is ${outcome}.${outcome === "unchanged" ? "" : ` Restart ${host.title} to see it.`}`,
    );
  const { command, variables = [] } = request;
  if (command && variables.length > 0 && host.lacksShellVariables)
    note(
      `${host.title} does not pass on your shell's variables. Add those that you use to the entry's "env": ${variables.join(", ")}.`,
    );
  return 0;
}

function entryText(entry: JsonObject, file: string): string {
  return file.endsWith(".toml") ? stringifyToml(entry) : JSON.stringify(entry, undefined, 2);
}

export function exportedCommand(folder: string): Pick<Registration, "command"> {
  const path = join(realPath(folder), MAIN_SCRIPT);
  if (existsSync(path)) return { command: ["node", { path }] };
  throw new ProjectError(
    "usage",
    `There is no ${shownPath(path)}.`,
    "Run npm install and npm run build in the exported folder.",
  );
}

async function serveCommand(args: Arguments): Promise<Pick<Registration, "command" | "variables">> {
  const context = contextOf(args);
  // Tried now, since a host would only show that the server failed to start.
  const { servers, all } = modeOf(args) === "build" ? { servers: [], all: [] } : await serversOf(args, context);
  const { confirm, audit } = policyOf(args);
  guardedTools(all, confirm);
  limitsOf(args);
  if (audit !== undefined && !isFolder(dirname(audit)))
    throw new ProjectError("usage", `The folder of the audit log ${audit} does not exist.`, "Create it first.");
  const flags = args.flags
    .filter(({ name }) => PASSED_ON.some((group) => name in group.flags))
    .flatMap(({ name, value }): Word[] => [
      `--${name}`,
      ...(PATH_FLAGS.has(name) ? [{ path: realPath(value) }] : value ? [value] : []),
    ]);
  const installed = join(process.cwd(), "node_modules", manifest.name, "dist/cli.js");
  const path = existsSync(installed) ? installed : builtFile("cli.js");
  // npm may clear its npx cache at any time.
  const program: Word[] = /[\\/]_npx[\\/]/.test(path)
    ? ["npx", "-y", `${manifest.name}@${manifest.version}`]
    : ["node", { path }];
  const variables = new Set(servers.flatMap((server) => variablesOf(server, context).map(({ name }) => name)));
  return { command: [...program, "serve", "-o", { path: context.treeDir }, ...flags], variables: [...variables] };
}
