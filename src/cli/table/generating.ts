import type { Command } from "./command.js";
import { JSON_FLAG, OUT_FLAG, SELECTION_FLAGS, SOURCE_FLAGS } from "./flags.js";

/** What runs when no command is named. */
export const GENERATE: Command = {
  usage: "[sources] [-o DIR]",
  summary: "Write one typed file per tool, a catalog and a client. With no source, repeat the lock file's.",
  takes: [0, 0],
  groups: [
    SOURCE_FLAGS,
    SELECTION_FLAGS,
    {
      title: "Output",
      flags: {
        ...OUT_FLAG,
        catalog: { value: "FORMAT", repeatable: true, help: "markdown (default), json or none" },
        detail: { value: "LEVEL", help: "names, summary (default) or full" },
        "client-import": { value: "PATH", help: "Import callMCPTool from PATH in place of our runtime" },
        "import-extension": { value: "EXT", help: "js (default), ts or none, for the tree's own imports" },
        "no-index": { help: "Write no index.ts" },
        skill: { value: "DIR", help: "Also write DIR/SKILL.md, which points a coding agent at the tree" },
        prune: { help: "Remove the servers of earlier runs that this one does not name" },
        offline: { help: "Rebuild or check the tree from its lock file, and read no source" },
        watch: { help: "Generate again when a config, a document or a server's tool list changes" },
        probe: { help: "Learn output types by calling the read-only tools that need no argument" },
        check: { help: "Write nothing, and exit 1 if the tree is out of date" },
        ...JSON_FLAG,
      },
    },
  ],
  examples: [
    '--stdio "npx -y @modelcontextprotocol/server-memory" --folder memory -o ./servers',
    "--url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'",
    "--config .mcp.json --read-only",
    "--openapi api.yaml --tag orders --base-url http://localhost:3000/v1",
    "--check",
    "run task.ts",
  ],
  load: () => import("../commands/generate.js"),
};
