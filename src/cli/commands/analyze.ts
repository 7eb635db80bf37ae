import type { Lock } from "../../model/lock.js";
import { DEFAULT_OUTPUT } from "../../model/output.js";
import { command } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf, SELECTION_FLAGS, SOURCE_FLAGS } from "../flags.js";
import { note, print, printJson, reportFailures, showProgress } from "../terminal.js";

export const analyze = command({
  usage: "[--html FILE]",
  summary: "Count what the tools cost in tokens: the full list, a selection and the catalog path.",
  takes: [0, 0],
  groups: [
    {
      title: "Options",
      flags: { ...OUT_FLAG, ...JSON_FLAG, html: { value: "FILE", help: "Also write the report as one web page" } },
    },
    SOURCE_FLAGS,
    SELECTION_FLAGS,
  ],
  examples: ["analyze", "analyze --config .mcp.json --html cost.html", "analyze --openapi api.yaml --tag orders"],

  async run(args) {
    const { html: file, json } = args.flags;
    const reportFile = file === undefined ? undefined : await import("../../cost/report/report-file.js");
    if (file !== undefined) reportFile?.assertReplaceable(file);
    const project = await projectOf(args);
    const { all, servers, failures } = await project.read({ everyServer: true, callable: true });
    const code = reportFailures(failures);
    if (servers.length === 0 && code !== 0) return code;

    const { readLock } = await import("../../project/tree/read-lock.js");
    const lock = project.config.sources.length === 0 ? readLock(project.config.treeDir) : undefined;
    const notes = lock ? treeNotes(lock) : [];
    if (failures.length > 0) notes.push("The figures leave out the sources that could not be read.");
    showProgress("Counting tokens");
    const { analyzeServers } = await import("../../cost/analyze.js");
    const analysis = await analyzeServers(all, servers, lock?.options ?? DEFAULT_OUTPUT);

    if (json) printJson(analysis);
    else print((await import("../../cost/report/report-text.js")).reportText(analysis));
    for (const text of notes) note(`note: ${text}`);
    if (file !== undefined) {
      const { reportPage } = await import("../../cost/report/report-page.js");
      reportFile?.writeReport(file, await reportPage(analysis, notes));
      note(`Wrote ${file}`);
    }
    return code;
  },
});

function treeNotes({ sources, options }: Lock): string[] {
  const notes: string[] = [];
  if (sources.some(({ selection }) => selection)) {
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
