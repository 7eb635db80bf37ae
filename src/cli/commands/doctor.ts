import { examine } from "../../setup/doctor.js";
import { has, type Arguments } from "../arguments.js";
import { contextOf } from "../common-arguments.js";
import { projectSources } from "../host-configs.js";
import { sourcesOf } from "../source-arguments.js";
import { print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const context = contextOf(args);
  const findings = await examine(
    { sources: sourcesOf(args, context.treeDir), defaultSources: () => projectSources(context.treeDir) },
    context,
  );
  const lines = findings.map(({ status, subject, detail, mend }) => {
    const text = [detail.startsWith(`${subject}: `) ? detail : `${subject}: ${detail}`, ...(mend ? [mend] : [])].join(
      "\n",
    );
    return `${status.padEnd(6)} ${text.replaceAll("\n", "\n       ")}`;
  });
  if (has(args, "json")) printJson(findings);
  else print(lines.join("\n"));
  return Math.max(0, ...findings.map(({ exitCode = 0 }) => exitCode));
}
