import { existsSync, openSync, readSync, closeSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import { childEnvironment } from "../../platform/child-environment.js";
import { LIMITS } from "../../model/limits.js";
import { printable } from "../../model/text.js";
import type { Command } from "./workspace.js";

export interface Help {
  version?: string | undefined;
  help?: string | undefined;
  /** Why there is no help, or not all of it. */
  fault?: string | undefined;
}

interface Answer {
  text: string;
  ok: boolean;
  fault?: string;
}

const STACK_TRACE = /^\s+at .*:\d+:\d+\)?$|^Traceback /m;

/** Asks a binary for its help and version, with one of four flags and nothing else. A script is never run. */
export async function askForHelp(root: string, command: Command): Promise<Help> {
  const ask = async (long: string, short: string): Promise<Answer> => {
    const first = await runWith(root, command, long);
    if ((first.ok && first.text) || first.fault) return first;
    const second = await runWith(root, command, short);
    return second.ok && second.text ? second : first;
  };
  const { text, ok, fault } = await ask("--help", "-h");
  // An exit code alone says nothing: many programs end their help with 1.
  if (!fault && (!text || (!ok && STACK_TRACE.test(text))))
    return { version: command.version, fault: `${command.name} --help ${text ? "crashed" : "printed nothing"}.` };
  const version = command.version ?? (fault ? undefined : /\d+\.\d+\S*/.exec((await ask("--version", "-v")).text)?.[0]);
  return { version, help: text || undefined, fault };
}

function runWith(root: string, { type, name, location, cwd }: Command, flag: string): Promise<Answer> {
  const path = join(root, location);
  const [program = "", ...args] =
    type === "package-manager" ? [name] : isNodeScript(path) ? [process.execPath, path] : [path];
  // No credentials, and a group of its own, so that what it starts ends with it.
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
        // It has ended meanwhile.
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

/** A package's file need not be executable until it is linked. */
function isNodeScript(path: string): boolean {
  if (!existsSync(path)) return false;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(80)];
  readSync(file, start);
  closeSync(file);
  return /\.[cm]?js$/.test(path) || /^#!.*\bnode\b/.test(start.toString());
}
