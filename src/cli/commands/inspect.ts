import { command } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf, SELECTION_FLAGS, SOURCE_FLAGS } from "../flags.js";
import { reportFailures } from "../terminal.js";

export const inspect = command({
  usage: "[TOOL]",
  summary: "List the tools, or show one in full.",
  takes: [0, 1],
  groups: [{ title: "Options", flags: { ...OUT_FLAG, ...JSON_FLAG } }, SOURCE_FLAGS, SELECTION_FLAGS],
  examples: ["inspect", "inspect memory/read_graph", "inspect --url https://example.com/mcp --json"],

  async run(args) {
    const [name] = args.positionals;
    const project = await projectOf(args);
    project.context.withLines = true;
    const { servers, failures } = await project.read({ tool: name });
    const code = reportFailures(failures);
    if (servers.length === 0 && code !== 0) return code;
    const { printTool, printTools } = await import("../tool-report.js");
    if (name === undefined) printTools(servers, args.flags.json ?? false);
    else await printTool(servers, name, project.config, args.flags.json ?? false);
    return code;
  },
});
