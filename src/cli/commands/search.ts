import { join } from "node:path";
import { shownPath } from "../../model/paths.js";
import { counted, oneLine } from "../../model/text.js";
import type { Finder, ToolHit } from "../../search/finder.js";
import { command, positive } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf, SELECTION_FLAGS, SOURCE_FLAGS, type ProjectArguments } from "../flags.js";
import { note, print, printJson, reportFailures } from "../terminal.js";

export const search = command({
  usage: '"WORDS"...',
  summary: "Find the tools for one or more queries, and show how to call them.",
  takes: [0, Infinity],
  groups: [
    {
      title: "Options",
      flags: {
        ...OUT_FLAG,
        ...JSON_FLAG,
        limit: {
          value: "N",
          parse: positive,
          help: "How many to show for each query (default: 3 in full and 7 by name)",
        },
      },
    },
    SOURCE_FLAGS,
    SELECTION_FLAGS,
  ],
  examples: [
    'search "find a customer" "refund a payment"',
    'search "archive channel" --openapi api.yaml --limit 3 --json',
  ],

  run: (args) =>
    withFinder(args, async (finder, words, treeDir) => {
      // Without quotes, the shell passes each word of one query as an argument.
      const queries =
        words.length > 0 && words.every((one) => /\s/.test(one)) ? [...new Set(words)] : [words.join(" ")];
      const { limit, json } = args.flags;
      const { searchWith } = await import("../../search/finder.js");
      if (json) return printJson(queries.flatMap((query) => searchWith(finder, query, limit)));
      const { text, shown } = (await import("../../search/answer.js")).answerWith(finder, queries, limit);
      if (text) print([text, ...footer(shown, treeDir)].join("\n"));
      else note("No tool matches. Try other words, or list the tools with `mcp-project inspect`.");
    }),
});

export const suggest = command({
  usage: '"INTENT"',
  summary: "Give the smallest set of tools for a whole job, with the lookups that they need.",
  takes: [0, Infinity],
  groups: [{ title: "Options", flags: { ...OUT_FLAG, ...JSON_FLAG } }, SOURCE_FLAGS, SELECTION_FLAGS],
  examples: ['suggest "create a channel, invite members and post a message"'],

  run: (args) =>
    withFinder(args, async (finder, words, treeDir) => {
      const { hitLines } = await import("../../search/answer.js");
      const { suggestWith } = await import("../../search/finder.js");
      const { tools, parts, confidence, unmatched } = suggestWith(finder, words.join(" "));
      const verdict =
        `${counted(tools.length, "tool")}, confidence ${confidence.toFixed(2)}.` +
        (unmatched.length > 0 ? ` Nothing matched: ${unmatched.join(", ")}.` : "");
      if (args.flags.json) {
        printJson(tools);
        return note(verdict);
      }
      const group = (part: string): string => {
        const lines = tools.flatMap((tool) =>
          tool.part === part ? [...hitLines(tool), `  Why: ${oneLine(tool.reason)}`] : [],
        );
        return [oneLine(part), ...(lines.length > 0 ? lines : ["No further tool."])].join("\n  ");
      };
      print([...[...new Set(parts)].map(group), [...footer(tools, treeDir), verdict].join("\n")].join("\n\n"));
    }),
});

/** Searches the tools that the flags name. Gives the exit code for any source that could not be read. */
async function withFinder(
  args: ProjectArguments,
  answer: (finder: Finder, words: string[], treeDir: string) => Promise<void>,
): Promise<number> {
  // What follows `--` is more words to look for, unless it is a server's command.
  const [rest, words] = args.flags.stdio ? [args.rest, []] : [[], args.rest];
  const project = await projectOf({ ...args, rest });
  const { sources, selection } = project.config;
  const read = sources.length > 0 || Object.values(selection).some(Boolean) ? await project.read() : undefined;
  const code = reportFailures(read?.failures ?? []);
  if (code === 0 || read?.servers.length)
    await answer(await project.finderOf(read), [...args.positionals, ...words], project.config.treeDir);
  return code;
}

/** Says once what holds for every hit. */
function footer(hits: readonly ToolHit[], treeDir: string): string[] {
  const functions = hits.filter(({ command }) => command === undefined);
  const [first] = functions;
  if (!first) return [];
  const unknown = functions.some(({ call }) => call.endsWith("): unknown"))
    ? " An unknown result is text, or parsed JSON."
    : "";
  return [`For run, import a function from its file, such as ${shownPath(join(treeDir, first.file))}.${unknown}`];
}
