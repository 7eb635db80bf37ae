import { existsSync } from "node:fs";
import { replaceFile } from "../../platform/replace-file.js";
import { ProjectError } from "../../model/errors.js";
import { counted, shellWord } from "../../model/text.js";
import { PLAN_VERSION } from "../../export/plan/plan-file.js";
import { propose } from "../../export/plan/propose.js";
import { textIfThere } from "../../project/tree/drift.js";
import { has, valueOf, type Arguments } from "../arguments.js";
import { contextOf, reportFailures, serversOf } from "../common-arguments.js";
import { note, print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const goal = args.positionals.join(" ");
  const path = valueOf(args, "file") ?? "mcp-project.plan.json";
  const context = contextOf(args);
  const read = await serversOf(args, context, { callable: true });
  if (read.failures.length > 0) return reportFailures(read.failures);
  const { proposal, fallback } = await propose(goal, read, has(args, "offline"), context);
  if (fallback !== undefined) note(`This plan is from suggest, and not from Claude: ${fallback}.`);

  const plan = { planVersion: PLAN_VERSION, goal, by: fallback === undefined ? "claude" : "suggest", ...proposal };
  const text = `${JSON.stringify(plan, undefined, 2)}\n`;
  if (existsSync(path) && textIfThere("", path) !== text)
    throw new ProjectError(
      "output",
      `${path} holds another plan, which you may have edited.`,
      "Delete it, or name another file with --file.",
    );
  replaceFile(path, text);
  if (has(args, "json")) printJson(plan);
  else print(`${path}: ${counted(plan.tools.length, "tool")} and ${counted(plan.workflows.length, "workflow")}.`);
  note(
    `Review it, since its code will run. Then, with the same sources: npx mcp-project export DIR --plan ${shellWord(path)}`,
  );
  return 0;
}
