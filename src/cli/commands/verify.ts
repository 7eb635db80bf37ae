import { join } from "node:path";
import { REPORT_FILE, type Verification } from "../../export/verify/verify.js";
import { shownPath } from "../../model/paths.js";
import { verifyAndRepair } from "../../export/verify/repair.js";
import { realPath } from "../../platform/paths.js";
import { has, positiveNumber, refuseWithout, type Arguments } from "../arguments.js";
import { note, print, printError, printJson, warn } from "../terminal.js";

const DEFAULT_REPAIRS = 3;

export async function run(args: Arguments): Promise<number> {
  const verification = await verifyAndSay(realPath(args.positionals[0] ?? ""), args);
  if (has(args, "json")) printJson(verification);
  return verification.ok ? 0 : 1;
}

export async function verifyAndSay(dir: string, args: Arguments): Promise<Verification> {
  if (!has(args, "repair")) refuseWithout(args, "--repair", ["max-repairs"]);
  const maxRepairs = has(args, "repair") ? (positiveNumber(args, "max-repairs") ?? DEFAULT_REPAIRS) : 0;
  const verification = await verifyAndRepair(dir, maxRepairs, {
    onStage: (stage) => note(`Verifying: ${stage}`),
    say: note,
  });
  const { failure, unsampled } = verification;
  if (unsampled.length > 0)
    warn(`No valid input could be sampled for ${unsampled.join(", ")}, so no call of those was tried.`);
  if (failure)
    printError(`Verification failed at ${failure.stage}.\n${failure.error}\nSee ${shownPath(join(dir, REPORT_FILE))}.`);
  else if (!has(args, "json")) print(`${shownPath(dir)} is verified.`);
  return verification;
}
