import type { Command } from "./command.js";
import {
  JSON_FLAG,
  LEARN_FLAG,
  OUT_FLAG,
  POLICY_FLAGS,
  SANDBOX_FLAGS,
  SELECTION_FLAGS,
  SOURCE_FLAGS,
} from "./flags.js";

export const CALLING: Record<string, Command> = {
  call: {
    usage: "TOOL [JSON]",
    summary: "Call one tool and print its result. JSON is its arguments, or - to read them from stdin.",
    takes: [1, 2],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          json: { help: "Print JSON even where the result is text" },
          raw: { help: "Print the whole result, not only its value" },
          save: { value: "FILE", help: "Write the value to a file, binary data as its bytes" },
          ...LEARN_FLAG,
          strict: { help: "Fail where the result departs from its declared schema" },
          timeout: { value: "SECONDS", help: "The longest that the call may take" },
        },
      },
      SOURCE_FLAGS,
      SELECTION_FLAGS,
    ],
    examples: ["call memory/read_graph", `call searchNodes '{"query":"Ada"}'`, "call createEntities - < people.json"],
    load: () => import("../commands/call.js"),
  },
  run: {
    usage: "SCRIPT.ts [-- ARGS]",
    summary: "Type-check a script, then run it. It needs no package.json and nothing installed.",
    takes: [1, Infinity],
    groups: [
      {
        title: "Options",
        flags: {
          "no-check": { help: "Skip the type check" },
          ...LEARN_FLAG,
          sandbox: { help: "Give it nothing but the tools. The flags below need this one" },
          ...OUT_FLAG,
        },
      },
      SELECTION_FLAGS,
      POLICY_FLAGS,
      SANDBOX_FLAGS,
    ],
    examples: ["run task.ts", "run --no-check task.ts -- --since yesterday"],
    load: () => import("../commands/run.js"),
  },
  forget: {
    usage: "TOOL...",
    summary: "Drop the output types that were learned for these tools.",
    takes: [0, Infinity],
    groups: [{ title: "Options", flags: { ...OUT_FLAG, all: { help: "Drop every learned type" }, ...JSON_FLAG } }],
    examples: ["forget memory/read_graph", "forget --all"],
    load: () => import("../commands/forget.js"),
  },
};
