import { existsSync, readFileSync } from "node:fs";
import { ProjectError, type Warn } from "../../model/errors.js";
import { didYouMean } from "../../model/nearest.js";
import { askForHelp, type Help } from "./help.js";
import { maskScript } from "./load-server.js";
import { readWorkspace, type Command } from "./workspace.js";
import { digest, readCached, writeCached } from "../../platform/user-cache.js";

export interface CommandInfo extends Omit<Command, "type">, Help {
  kind: Command["type"];
}

export function listCommands(root: string, warn: Warn): CommandInfo[] {
  return readWorkspace(root, warn).commands.map(infoOf);
}

/** One command with its help, which is cached until a manifest or a lock file of the workspace changes. */
export async function commandInfo(root: string, name: string): Promise<CommandInfo> {
  const { commands, files } = readWorkspace(root, () => {});
  const command =
    commands.find((one) => one.name === name) ??
    commands.find((one) => one.name === `run:${name}` || one.command === name);
  if (!command)
    throw new ProjectError(
      "usage",
      `The workspace has no command ${JSON.stringify(name)}.`,
      didYouMean(
        name,
        commands.map((one) => one.name),
        "List them first.",
      ),
    );
  const info = infoOf(command);
  if (command.type === "script") return { ...info, help: `Runs: ${info.description}` };

  const key = digest(["help", root, ...files.map((path) => (existsSync(path) ? readFileSync(path) : ""))]);
  const cached = (): Map<string, Help> => new Map(readCached(key) as [string, Help][] | undefined);
  const help = cached().get(command.name) ?? (await askForHelp(root, command));
  // One that was slow today may answer tomorrow.
  if (!help.fault && !cached().has(command.name)) writeCached(key, [...cached().set(command.name, help)]);
  return { ...info, ...help };
}

function infoOf({ type: kind, description, ...rest }: Command): CommandInfo {
  return { ...rest, kind, description: maskScript(description) };
}
