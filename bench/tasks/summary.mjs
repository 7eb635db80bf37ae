// One call whose whole result the model must read, so a script has nothing to filter.
import { readFileSync } from "node:fs";
import { inRepository } from "../measure.mjs";

export default {
  name: "Summary",
  prompt: "Summarise README.md.",
  files: { "README.md": readFileSync(inRepository("node_modules/@modelcontextprotocol/server-memory/README.md")) },
  direct: (call) => call("filesystem", "read_text_file", { path: "README.md" }),
  queries: ["read README.md"],
  scripts: [`return (await servers.filesystem.readTextFile({ path: "README.md" })).content`],
};
