import { hostNamed } from "../../hosts/host-files.js";
import { BUILD, INSTALL, npm } from "../../export/npm.js";
import { exportedName } from "../../export/manifest.js";
import { messageOf, ProjectError } from "../../model/errors.js";
import { shownPath } from "../../model/paths.js";
import { exportServer, savingText } from "../../export/export-server.js";
import { followProposal, readPlanFile } from "../../export/plan/plan-file.js";
import { register } from "../../setup/register.js";
import { realPath } from "../../platform/paths.js";
import { has, refuseWithout, valueOf, type Arguments } from "../arguments.js";
import { contextOf, reportFailures, serversOf } from "../common-arguments.js";
import { SELECTION_FLAGS } from "../table/flags.js";
import { note, print, printJson, warn } from "../terminal.js";
import { exportedCommand } from "./register.js";
import { verifyAndSay } from "./verify.js";

export async function run(args: Arguments): Promise<number> {
  const dir = realPath(args.positionals[0] ?? "");
  const [planPath, hostName] = [valueOf(args, "plan"), valueOf(args, "register")];
  const host = hostName === undefined ? undefined : hostNamed(hostName);
  if (planPath !== undefined) refuseWithout(args, "a selection, and --plan is one already", [SELECTION_FLAGS]);
  if (has(args, "no-verify")) refuseWithout(args, "verification", ["repair", "max-repairs"]);
  const proposal = planPath === undefined ? undefined : readPlanFile(planPath);
  const context = contextOf(args);
  const read = await serversOf(args, context, { everyServer: true, callable: true });
  // A server that lacks some of its tools is worse than none.
  if (read.failures.length > 0) return reportFailures(read.failures);

  const { servers, unsaved } = proposal
    ? await followProposal(proposal, read.all, context)
    : { ...read, unsaved: undefined };
  const exported = await exportServer(dir, { servers, all: read.all }, has(args, "compact"), { ...context, unsaved });
  if (exported.kept.length > 0)
    warn(`You changed these, so they stay as they are: ${exported.kept.join(", ")}. Delete one to get it afresh.`);
  if (!has(args, "json")) print(`${shownPath(dir)}: ${savingText(exported)}\n  ${exported.tools.join("\n  ")}`);
  const verification = has(args, "no-verify") ? undefined : await verifyAndSay(dir, args);
  if (has(args, "json")) printJson({ ...exported, verification });
  if (verification?.ok === false) return 1;

  if (host) {
    note("Installing and building");
    for (const command of [INSTALL, BUILD])
      await npm(command, dir).catch((error: unknown) => Promise.reject(new ProjectError("output", messageOf(error))));
    note(`Registered in ${shownPath(register({ host, name: exportedName(dir), ...exportedCommand(dir) }).file)}.`);
  }
  note(
    `${shownPath(dir)}/README.md says how to run it${exported.variables.length > 0 ? ", and what to put in .env" : ""}.`,
  );
  return 0;
}
