import type { Command } from "./command.js";
import { JSON_FLAG, OUT_FLAG, SELECTION_FLAGS, SOURCE_FLAGS } from "./flags.js";

export const FINDING: Record<string, Command> = {
  inspect: {
    usage: "[TOOL]",
    summary: "List the tools, or show one in full.",
    takes: [0, 1],
    groups: [{ title: "Options", flags: { ...OUT_FLAG, ...JSON_FLAG } }, SOURCE_FLAGS, SELECTION_FLAGS],
    examples: ["inspect", "inspect memory/read_graph", "inspect --url https://example.com/mcp --json"],
    load: () => import("../commands/inspect.js"),
  },
  search: {
    usage: '"WORDS"',
    summary: "Rank the tools for some words, with their signatures.",
    takes: [0, Infinity],
    groups: [
      {
        title: "Options",
        flags: { ...OUT_FLAG, ...JSON_FLAG, limit: { value: "N", help: "How many to show (default: 10)" } },
      },
      SOURCE_FLAGS,
      SELECTION_FLAGS,
    ],
    examples: ['search "refund a payment"', 'search "archive channel" --openapi api.yaml --limit 3 --json'],
    load: () => import("../commands/search.js"),
  },
  suggest: {
    usage: '"INTENT"',
    summary: "Give the smallest set of tools for a whole job, with the lookups that they need.",
    takes: [0, Infinity],
    groups: [{ title: "Options", flags: { ...OUT_FLAG, ...JSON_FLAG } }, SOURCE_FLAGS, SELECTION_FLAGS],
    examples: ['suggest "create a channel, invite members and post a message"'],
    load: () => import("../commands/suggest.js"),
  },
  analyze: {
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
    load: () => import("../commands/analyze.js"),
  },
  diff: {
    usage: "[OLD [NEW]]",
    summary: "Say what changed upstream, what breaks, and where. OLD and NEW are lock files or trees.",
    takes: [0, 2],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          ...JSON_FLAG,
          markdown: { help: "Print Markdown for a pull request" },
          "fail-on": {
            value: "LEVEL",
            help: "Exit 1 on any change (any, the default) or only on a breaking one (breaking)",
          },
        },
      },
      SOURCE_FLAGS,
      {
        ...SELECTION_FLAGS,
        flags: {
          ...SELECTION_FLAGS.flags,
          "used-by": { value: "DIR", help: "Name the lines in DIR that each change hits" },
        },
      },
    ],
    examples: ["diff", "diff --used-by src --fail-on breaking", "diff old.lock.json --markdown"],
    load: () => import("../commands/diff.js"),
  },
};
