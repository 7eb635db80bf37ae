import { counted, oneLine } from "../../model/text.js";
import type { Finder, SearchHit } from "../../search/finder.js";
import { command, positive } from "../command.js";
import { JSON_FLAG, OUT_FLAG, projectOf, SELECTION_FLAGS, SOURCE_FLAGS, type ProjectArguments } from "../flags.js";
import { note, print, printJson, reportFailures } from "../terminal.js";

export const search = command({
  usage: '"WORDS"',
  summary: "Rank the tools for some words, with their signatures.",
  takes: [0, Infinity],
  groups: [
    {
      title: "Options",
      flags: {
        ...OUT_FLAG,
        ...JSON_FLAG,
        limit: { value: "N", parse: positive, help: "How many to show (default: 10)" },
      },
    },
    SOURCE_FLAGS,
    SELECTION_FLAGS,
  ],
  examples: ['search "refund a payment"', 'search "archive channel" --openapi api.yaml --limit 3 --json'],

  run: (args) =>
    withFinder(args, async (finder, words) => {
      const hits = (await import("../../search/finder.js")).searchWith(finder, words, args.flags.limit);
      if (args.flags.json) printJson(hits);
      else if (hits.length > 0) print(hits.flatMap(hitLines).join("\n"));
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
    withFinder(args, async (finder, words) => {
      const { suggestWith } = await import("../../search/finder.js");
      const { tools, parts, confidence, unmatched } = suggestWith(finder, words);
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
      print([...[...new Set(parts)].map(group), verdict].join("\n\n"));
    }),
});

/** Searches the tools that the flags name. Gives the exit code for any source that could not be read. */
async function withFinder(
  args: ProjectArguments,
  answer: (finder: Finder, words: string) => Promise<void>,
): Promise<number> {
  // What follows `--` is more words to look for, unless it is a server's command.
  const [rest, words] = args.flags.stdio ? [args.rest, []] : [[], args.rest];
  const project = await projectOf({ ...args, rest });
  const { sources, selection } = project.config;
  const read = sources.length > 0 || Object.values(selection).some(Boolean) ? await project.read() : undefined;
  const code = reportFailures(read?.failures ?? []);
  if (code === 0 || read?.servers.length)
    await answer(await project.finderOf(read), [...args.positionals, ...words].join(" "));
  return code;
}

function hitLines({ file, signature, summary, deprecated }: SearchHit): string[] {
  const heading = `${file}${deprecated ? " (deprecated)" : ""}`;
  return [heading, `  ${oneLine(signature)}`, ...(summary ? [`  ${summary}`] : [])];
}
