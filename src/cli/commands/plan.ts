import { existsSync } from "node:fs";
import { ProjectError } from "../../model/errors.js";
import { counted, shellWord } from "../../model/text.js";
import { command } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf, SELECTION_FLAGS, SOURCE_FLAGS } from "../flags.js";
import { note, print, printJson, reportFailures } from "../terminal.js";

export const plan = command({
  usage: '"GOAL"',
  summary: "Have Claude propose an export's tools, descriptions and workflows, as a file to review.",
  takes: [1, Infinity],
  groups: [
    {
      title: "Options",
      flags: {
        ...OUT_FLAG,
        file: { value: "FILE", help: "Where to write it (default: mcp-project.plan.json)" },
        offline: { help: "Ask no model, and take what suggest gives" },
        ...JSON_FLAG,
      },
    },
    SOURCE_FLAGS,
    SELECTION_FLAGS,
  ],
  examples: ['plan "onboard new staff" --openapi ./specs'],

  async run(args) {
    const goal = args.positionals.join(" ");
    const { file: path = "mcp-project.plan.json", offline = false, json } = args.flags;
    const project = await projectOf(args);
    const read = await project.read({ callable: true });
    if (read.failures.length > 0) return reportFailures(read.failures);
    const [{ propose }, { PLAN_VERSION }, { replaceFile }, { textIfThere }] = await Promise.all([
      import("../../export/plan/propose.js"),
      import("../../export/plan/plan-file.js"),
      import("../../platform/replace-file.js"),
      import("../../project/tree/drift.js"),
    ]);
    const { proposal, fallback } = await propose(goal, read, offline, project.context);
    if (fallback !== undefined) note(`This plan is from suggest, and not from Claude: ${fallback}.`);

    const plan = { planVersion: PLAN_VERSION, goal, by: fallback === undefined ? "claude" : "suggest", ...proposal };
    const text = `${JSON.stringify(plan, undefined, 2)}\n`;
    if (existsSync(path) && textIfThere("", path) !== text) {
      const fix = "Delete it, or name another file with --file.";
      throw new ProjectError("output", `${path} holds another plan, which you may have edited.`, fix);
    }
    replaceFile(path, text);
    if (json) printJson(plan);
    else print(`${path}: ${counted(plan.tools.length, "tool")} and ${counted(plan.workflows.length, "workflow")}.`);
    note(
      `Review it, since its code will run. Then, with the same sources: npx mcp-project export DIR --plan ${shellWord(path)}`,
    );
    return 0;
  },
});
