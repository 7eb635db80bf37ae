import { counted, oneLine } from "../../model/text.js";
import { suggestWith } from "../../search/finder.js";
import { has, type Arguments } from "../arguments.js";
import { finderFor, hitLines } from "../finding.js";
import { note, print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const { finder, code } = await finderFor(args);
  if (!finder) return code;
  const { tools, parts, confidence, unmatched } = suggestWith(finder, [...args.positionals, ...args.rest].join(" "));
  const verdict =
    `${counted(tools.length, "tool")}, confidence ${confidence.toFixed(2)}.` +
    (unmatched.length > 0 ? ` Nothing matched: ${unmatched.join(", ")}.` : "");
  if (has(args, "json")) {
    printJson(tools);
    note(verdict);
    return code;
  }
  const group = (part: string): string => {
    const lines = tools.flatMap((tool) =>
      tool.part === part ? [...hitLines(tool), `  Why: ${oneLine(tool.reason)}`] : [],
    );
    return [oneLine(part), ...(lines.length > 0 ? lines : ["No further tool."])].join("\n  ");
  };
  print([...[...new Set(parts)].map(group), verdict].join("\n\n"));
  return code;
}
