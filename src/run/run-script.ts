import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants as access, realpathSync, statSync } from "node:fs";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { builtFile } from "../platform/installation.js";
import { typeCheckError, type TypeProblem } from "../typescript/type-errors.js";
import { readText } from "../platform/disk.js";
import { messageOf, ProjectError, systemCodeOf } from "../model/errors.js";

export interface RunOptions {
  script: string;
  args: string[];
  check: boolean;
  /** The type check then lets the script use results of type `unknown` as if they were `any`. */
  lenient?: boolean;
  /** Added to the script's environment. */
  env?: Record<string, string>;
}

const SCRIPT_NAME = /\.([cm]?[jt]s|tsx)$/;
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Checks a script, then runs it in a process of its own on our stdio. Gives its exit code. */
export async function runScript({ script, args, check, lenient = false, env }: RunOptions): Promise<number> {
  const path = locate(script);
  if (check) await checkInWorker(path, lenient);

  const preload = pathToFileURL(builtFile("run-preload.js")).href;
  const child = spawn(process.execPath, ["--import", preload, path, ...args], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, ...env, MCP_PROJECT_SCRIPT: path },
  });
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends Ctrl-C to the script too, and many scripts take a second one as "stop cleaning up".
    if (signal !== "SIGINT" || !isatty(0)) child.kill(signal);
  };
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
    return signal === null ? code : 128 + constants.signals[signal];
  } finally {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
  }
}

export function locate(script: string): string {
  const fix = "Give the path of a TypeScript file, as in: mcp-project run task.ts";
  let path: string;
  try {
    path = realpathSync(script);
    accessSync(path, access.R_OK);
  } catch (error) {
    const cause = systemCodeOf(error) === "ENOENT" ? "does not exist." : `cannot be read: ${messageOf(error)}`;
    throw new ProjectError("bad-input", `The script ${script} ${cause}`, fix);
  }
  if (!statSync(path).isFile() || !SCRIPT_NAME.test(path)) {
    const isMiscased = SCRIPT_NAME.test(path.toLowerCase()) && !SCRIPT_NAME.test(path);
    const advice = isMiscased ? "TypeScript wants its extension in lower case. Rename it." : fix;
    throw new ProjectError("bad-input", `${script} is not a TypeScript or JavaScript file.`, advice);
  }
  // This rejects a file that is not valid text, which the compiler would report as many syntax errors.
  readText(path, "script");
  return path;
}

export async function checkInWorker(path: string, lenient: boolean): Promise<void> {
  const worker = new Worker(builtFile("run-check.js"), { workerData: [path, lenient] });
  const [problems] = (await once(worker, "message").catch((cause: unknown) => {
    const reason = `The type check could not finish: ${messageOf(cause)}`;
    throw new ProjectError("type-check", reason, "Skip it with --no-check.", { cause });
  })) as [TypeProblem[]];
  if (problems.length > 0) throw typeCheckError(problems);
}
