import type { Command } from "./command.js";
import {
  JSON_FLAG,
  MODE_FLAGS,
  OUT_FLAG,
  POLICY_FLAGS,
  REPAIR_FLAGS,
  SANDBOX_FLAGS,
  SELECTION_FLAGS,
  SOURCE_FLAGS,
} from "./flags.js";

export const SERVING: Record<string, Command> = {
  serve: {
    usage: "[--mode MODE] [--http PORT]",
    summary: "Be an MCP server for the selected tools, on stdio or HTTP.",
    takes: [0, 0],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          ...MODE_FLAGS.flags,
        },
      },
      {
        title: "HTTP",
        flags: {
          http: { value: "PORT", help: "Serve Streamable HTTP at /mcp" },
          host: { value: "ADDRESS", help: "Where to listen. Any but loopback needs MCP_PROJECT_TOKEN" },
          "allow-host": { value: "NAME", repeatable: true, help: "Accept this name in the Host and Origin headers" },
          "max-request-bytes": { value: "N", help: "The largest request (default: 4 MiB)" },
        },
      },
      SOURCE_FLAGS,
      SELECTION_FLAGS,
      POLICY_FLAGS,
      SANDBOX_FLAGS,
    ],
    examples: [
      'serve --for "read and search files"',
      "serve --mode code --confirm 'delete*' --http 3000",
      "serve --mode explore --openapi api.yaml",
    ],
    load: () => import("../commands/serve.js"),
  },
  export: {
    usage: "DIR",
    summary: "Write a standalone server for the selected tools and workflows, and verify it.",
    takes: [1, 1],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          compact: { help: "Serve short descriptions and no output schemas" },
          plan: { value: "FILE", help: "Follow this plan" },
          "no-verify": { help: "Only write the files" },
          ...REPAIR_FLAGS,
          register: { value: "HOST", help: "Then install and build it, and add it to this host" },
          ...JSON_FLAG,
        },
      },
      SOURCE_FLAGS,
      SELECTION_FLAGS,
    ],
    examples: ['export ./chat-server --openapi ./specs --for "send messages and manage channels"'],
    load: () => import("../commands/export.js"),
  },
  verify: {
    usage: "DIR",
    summary: "Prove an exported server, in a temporary copy and against a mock.",
    takes: [1, 1],
    groups: [{ title: "Options", flags: { ...REPAIR_FLAGS, ...JSON_FLAG } }],
    examples: ["verify ./chat-server"],
    load: () => import("../commands/verify.js"),
  },
  plan: {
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
    load: () => import("../commands/plan.js"),
  },
};
