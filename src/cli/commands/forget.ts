import { ProjectError } from "../../model/errors.js";
import { forgetShapes } from "../../project/learn/record-shapes.js";
import { findTool } from "../../search/find-tool.js";
import { requireLock } from "../../project/tree/read-lock.js";
import { readShapes } from "../../project/tree/shapes-file.js";
import { has, type Arguments } from "../arguments.js";
import { contextOf } from "../common-arguments.js";
import { print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  if (has(args, "all") === args.positionals.length > 0)
    throw new ProjectError(
      "usage",
      "forget takes either tools or --all.",
      "For example: mcp-project forget memory/read_graph",
    );
  const { treeDir, warn } = contextOf(args);
  const { servers } = requireLock(treeDir);
  const stored = [...readShapes(treeDir)].flatMap(([server, tools]) =>
    [...tools.keys()].map((tool) => ({ server, tool })),
  );
  const named = args.positionals.map((reference) => {
    // A shape outlives its tool, so the file is asked first.
    const exact = stored.find(({ server, tool }) => reference === `${server}/${tool}`);
    if (exact) return exact;
    const { server, tool } = findTool(servers, reference);
    return { server: server.name, tool: tool.name };
  });
  const forgotten = await forgetShapes(treeDir, has(args, "all") ? stored : named, warn);
  if (has(args, "json")) printJson({ forgotten });
  else
    print(
      forgotten.length > 0 ? `Forgot the output of ${forgotten.join(", ")}.` : "There was no learned shape to forget.",
    );
  return 0;
}
