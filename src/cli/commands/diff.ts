import { changesMarkdown, changesText } from "../../diff/change-report.js";
import { ProjectError } from "../../model/errors.js";
import { oneOf } from "../../model/output.js";
import { diffTools } from "../../diff/diff-tools.js";
import { realPath } from "../../platform/paths.js";
import { has, valueOf, type Arguments } from "../arguments.js";
import { contextOf, failuresAsJson, reportFailures, selectionOf } from "../common-arguments.js";
import { sourcesOf } from "../source-arguments.js";
import { print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const failOn = oneOf("--fail-on", valueOf(args, "fail-on") ?? "any", ["any", "breaking"]);
  if (has(args, "json") && has(args, "markdown"))
    throw new ProjectError("usage", "--json and --markdown each choose the format.", "Give one of them.");
  const context = contextOf(args);
  const { usedBy: _, ...selection } = selectionOf(args);
  const code = valueOf(args, "used-by");
  const sources = sourcesOf(args, context.treeDir);
  const request = { locks: args.positionals, sources, selection, usedBy: code && realPath(code) };
  const { changes, failures } = await diffTools(request, context);

  const failureCode = reportFailures(failures);
  if (has(args, "json")) printJson({ changes, failures: failuresAsJson(failures) });
  else {
    const text = has(args, "markdown") ? changesMarkdown(changes) : changesText(changes);
    const unread = failures.length > 0 ? ["Some sources could not be read, and were not compared."] : [];
    print([...(changes.length > 0 || failures.length === 0 ? [text] : []), ...unread].join("\n\n"));
  }
  return failureCode || (changes.some(({ severity }) => failOn === "any" || severity === "breaking") ? 1 : 0);
}
