import { searchWith } from "../../search/finder.js";
import { has, positiveNumber, type Arguments } from "../arguments.js";
import { finderFor, hitLines } from "../finding.js";
import { note, print, printJson } from "../terminal.js";

export async function run(args: Arguments): Promise<number> {
  const limit = positiveNumber(args, "limit");
  const { finder, code } = await finderFor(args);
  if (!finder) return code;
  const hits = searchWith(finder, [...args.positionals, ...args.rest].join(" "), limit);
  if (has(args, "json")) printJson(hits);
  else if (hits.length > 0) print(hits.flatMap(hitLines).join("\n"));
  else note("No tool matches. Try other words, or list the tools with `mcp-project inspect`.");
  return code;
}
