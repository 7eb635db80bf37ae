import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ProjectError, type Warn } from "../../model/errors.js";
import { didYouMean } from "../../model/nearest.js";
import { digest, readCached, writeCached } from "../../platform/user-cache.js";
import { childEnvironment } from "../../platform/child-environment.js";
import { LIMITS } from "../../model/limits.js";
import { printable } from "../../model/text.js";
import { maskScript } from "./load-server.js";
import { readWorkspace, type Command } from "./workspace.js";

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
  // A failure is not cached, because a command that timed out may answer next time.
  if (!help.fault && !cached().has(command.name)) writeCached(key, [...cached().set(command.name, help)]);
  return { ...info, ...help };
}

function infoOf({ type: kind, description, ...rest }: Command): CommandInfo {
  return { ...rest, kind, description: maskScript(description) };
}

import spawn from "cross-spawn";

interface Help {
  version?: string | undefined;
  help?: string | undefined;
  /** Says why the help is missing or incomplete. */
  fault?: string | undefined;
}

interface Answer {
  text: string;
  ok: boolean;
  fault?: string;
}

const STACK_TRACE = /^\s+at .*:\d+:\d+\)?$|^Traceback /m;

/** Runs a binary with only --help, -h, --version or -v. It must never be given a package script. */
async function askForHelp(root: string, command: Command): Promise<Help> {
  const ask = async (long: string, short: string): Promise<Answer> => {
    const first = await runWith(root, command, long);
    if ((first.ok && first.text) || first.fault) return first;
    const second = await runWith(root, command, short);
    return second.ok && second.text ? second : first;
  };
  const { text, ok, fault } = await ask("--help", "-h");
  // The exit code alone does not show failure, because many programs exit with 1 after printing their help.
  if (!fault && (!text || (!ok && STACK_TRACE.test(text))))
    return { version: command.version, fault: `${command.name} --help ${text ? "crashed" : "printed nothing"}.` };
  const version = command.version ?? (fault ? undefined : /\d+\.\d+\S*/.exec((await ask("--version", "-v")).text)?.[0]);
  return { version, help: text || undefined, fault };
}

function runWith(root: string, { type, name, location, cwd }: Command, flag: string): Promise<Answer> {
  const path = join(root, location);
  const [program = "", ...args] =
    type === "package-manager" ? [name] : isNodeScript(path) ? [process.execPath, path] : [path];
  // The child gets no credentials. It has its own process group, so that its children can be killed with it.
  const env = childEnvironment(process.env, { NO_COLOR: "1", CI: "1", COREPACK_ENABLE_NETWORK: "0" });
  const child = spawn(program, [...args, flag], {
    cwd: join(root, cwd),
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
  });
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve) => {
    const end = (ok: boolean, fault?: string): void => {
      clearTimeout(timer);
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      try {
        if (process.platform === "win32") child.kill("SIGKILL");
        else if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // The process has already exited.
      }
      const text = printable(
        stripVTControlCharacters(new TextDecoder().decode(Buffer.concat(chunks).subarray(0, LIMITS.helpBytes))),
      ).trim();
      resolve({ text, ok, fault });
    };
    const timer = setTimeout(
      end,
      LIMITS.helpMs,
      false,
      `${name} ${flag} did not end within ${LIMITS.helpMs / 1000} s.`,
    );
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        if ((size += chunk.length) > LIMITS.helpBytes) end(true, `Its help is cut at ${LIMITS.helpBytes / 1000} KB.`);
      });
    }
    child
      .on("error", (error) => end(false, `${name} could not be started: ${error.message}`))
      .on("close", (code) => end(code === 0));
  });
}

/** A package's bin file may not be executable until it is linked, so a Node script is run through Node. */
function isNodeScript(path: string): boolean {
  if (!existsSync(path)) return false;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(80)];
  readSync(file, start);
  closeSync(file);
  return /\.[cm]?js$/.test(path) || /^#!.*\bnode\b/.test(start.toString());
}
