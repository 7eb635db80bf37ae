import { ProjectError } from "../../model/errors.js";
import { runScript, type RunOptions } from "../../run/run-script.js";
import { has, refuseWithout, type Arguments } from "../arguments.js";
import { noteLearned } from "../learning.js";
import { POLICY_FLAGS, SANDBOX_FLAGS, SELECTION_FLAGS } from "../table/flags.js";
import { warn } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const [script = "", ...scriptArgs] = args.positionals;
  if (has(args, "sandbox")) {
    if (scriptArgs.length + args.rest.length > 0)
      throw new ProjectError("usage", "A script in the sandbox takes no arguments.", "Write the values into it.");
    return (await import("../run-sandboxed.js")).runSandboxed(script, args);
  }
  refuseWithout(args, "--sandbox", [SANDBOX_FLAGS, POLICY_FLAGS, SELECTION_FLAGS, "out"]);
  const options: RunOptions = {
    script,
    args: [...scriptArgs, ...args.rest],
    check: !has(args, "no-check"),
    env: has(args, "verbose") ? { MCP_PROJECT_VERBOSE: "1" } : undefined,
  };
  if (!has(args, "learn")) return runScript(options);
  const { learnFromScript } = await import("../../run/learn-from-script.js");
  const { code, learned } = await learnFromScript(options, warn);
  noteLearned(learned);
  return code;
}
