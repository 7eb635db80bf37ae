import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { cli, cliOk, cliPath, root, scratch } from "./cli.js";

export const STATEFUL = join(root, "fixtures/servers/stateful.mjs");
export const statefulConfig = (env = {}) => ({ mcpServers: { s: { command: "node", args: [STATEFUL], env } } });

/** A generated tree whose session, if the test starts one, is stopped afterwards. */
export async function sessionProject(files = {}, flags: string[] = [], env = {}) {
  const dir = scratch({ ".mcp.json": statefulConfig(), ...files });
  await cliOk(dir, flags, { env });
  onTestFinished(async () => void (await cli(dir, ["session", "stop"])));
  const events = (name) => {
    const log = existsSync(join(dir, "events.log")) ? readFileSync(join(dir, "events.log"), "utf8") : "";
    return [...log.matchAll(new RegExp(`^${name} (\\d+)`, "gm"))].map(([, pid]) => Number(pid));
  };
  return {
    dir,
    /** The ids of the server processes that noted this event. */
    events,
    run: (args, options = {}) => cli(dir, args, options),
    json: async (args, options = {}) => JSON.parse(await cliOk(dir, args, options)),
    start: (args) => spawn(process.execPath, [cliPath, ...args], { cwd: dir }),
  };
}

/** A process that has ended and that nobody has reaped yet counts as gone. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync(`/proc/${pid}/stat`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
