// Runs in the script's process before the script, and again in any worker or fork that the script starts.
import module from "node:module";
import { pathToFileURL } from "node:url";
import { builtFile } from "../platform/installation.js";
import { reportStdoutErrors } from "../platform/stdout.js";
import { describeFailure, exitCodeOf } from "./failure.js";

const script = process.env.MCP_PROJECT_SCRIPT;
delete process.env.MCP_PROJECT_SCRIPT;

process.setSourceMapsEnabled(true);
await installHooks();
if (script !== undefined) {
  endWithParent();
  reportStdoutErrors();
  reportUncaught();
}

/** Hooks on this thread are quicker, but only from Node 24 are they dependable beside CommonJS. */
async function installHooks(): Promise<void> {
  const { registerHooks } = module as { registerHooks?: (hooks: object) => void };
  const entry = script ?? process.argv[1] ?? process.cwd();
  if (registerHooks && Number.parseInt(process.versions.node) >= 24) {
    const { initialize, resolve, load } = await import("./hooks.js");
    initialize(entry);
    registerHooks({ resolve, load });
  } else {
    module.register(pathToFileURL(builtFile("run-hooks.js")), { data: entry });
  }
}

/** A parent that is killed outright forwards no signal, but its IPC connection closes. */
function endWithParent(): void {
  const end = (): boolean => process.kill(process.pid, "SIGTERM");
  if (!process.connected) end();
  process.once("disconnect", end);
  (process.channel as { unref(): void } | undefined)?.unref();
  // Some libraries report to the parent whenever `process.send` exists, and ours is not listening.
  process.send = undefined;
}

function reportUncaught(): void {
  // The default limit of 10 frames would be used up by the runtime, before the script's own frame.
  Error.stackTraceLimit = 50;
  process.on("uncaughtException", (error: unknown) => {
    const scriptHandlesIt = process.listenerCount("uncaughtException") > 1;
    if (scriptHandlesIt) return;
    console.error(process.env.MCP_PROJECT_VERBOSE === "1" ? error : describeFailure(error));
    process.exit(exitCodeOf(error));
  });
}
