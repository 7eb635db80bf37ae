import { reportPage } from "../../cost/report/report-page.js";
import { reportText } from "../../cost/report/report-text.js";
import type { Lock } from "../../model/lock.js";
import { DEFAULT_OUTPUT } from "../../model/output.js";
import { analyzeServers } from "../../cost/analyze.js";
import { assertReplaceable, writeReport } from "../../cost/report/report-file.js";
import { isEmptySelection } from "../../search/filter.js";
import { readLock } from "../../project/tree/read-lock.js";
import { has, valueOf, type Arguments } from "../arguments.js";
import { contextOf, reportFailures, serversOf } from "../common-arguments.js";
import { sourcesOf } from "../source-arguments.js";
import { note, print, printJson, showProgress } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const file = valueOf(args, "html");
  if (file !== undefined) assertReplaceable(file);
  const context = contextOf(args);
  const { all, servers, failures } = await serversOf(args, context, { everyServer: true, callable: true });
  const code = reportFailures(failures);
  if (servers.length === 0 && code !== 0) return code;

  const lock = sourcesOf(args, context.treeDir).length === 0 ? readLock(context.treeDir) : undefined;
  const notes = lock ? treeNotes(lock) : [];
  if (failures.length > 0) notes.push("The figures leave out the sources that could not be read.");
  showProgress("Counting tokens");
  const analysis = await analyzeServers(all, servers, lock?.options ?? DEFAULT_OUTPUT);

  if (has(args, "json")) printJson(analysis);
  else print(reportText(analysis));
  for (const text of notes) note(`note: ${text}`);
  if (file !== undefined) {
    writeReport(file, await reportPage(analysis, notes));
    note(`Wrote ${file}`);
  }
  return code;
}

function treeNotes({ sources, options }: Lock): string[] {
  const notes: string[] = [];
  if (sources.some(({ selection }) => selection && !isEmptySelection(selection))) {
    notes.push(
      "This tree was generated with a selection, so the full list is only what the tree holds. " +
        "To see all tools, give analyze the source flags, such as --config or --openapi.",
    );
  }
  if (!options.catalog.includes("markdown")) {
    notes.push("This tree has no Markdown catalog. The catalog path is the one that --catalog markdown would give.");
  }
  return notes;
}
