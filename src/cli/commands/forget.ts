import { ProjectError } from "../../model/errors.js";
import { command } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf } from "../flags.js";
import { print, printJson, warn } from "../terminal.js";

export const forget = command({
  usage: "TOOL...",
  summary: "Drop the output types that were learned for these tools.",
  takes: [0, Infinity],
  groups: [{ title: "Options", flags: { ...OUT_FLAG, all: { help: "Drop every learned type" }, ...JSON_FLAG } }],
  examples: ["forget memory/read_graph", "forget --all"],

  async run(args) {
    const { all = false, json } = args.flags;
    if (all === args.positionals.length > 0) {
      const fix = "For example: mcp-project forget memory/read_graph";
      throw new ProjectError("usage", "forget takes either tools or --all.", fix);
    }
    const { config } = await projectOf(args);
    const { forgetShapes } = await import("../../project/learn/record-shapes.js");
    const forgotten = await forgetShapes(config.treeDir, all ? undefined : args.positionals, warn);
    if (json) printJson({ forgotten });
    else if (forgotten.length > 0) print(`Forgot the output of ${forgotten.join(", ")}.`);
    else print("There was no learned shape to forget.");
    return 0;
  },
});
