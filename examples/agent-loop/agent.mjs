// An agent that reads a tree's catalog and runs its code in the sandbox: node agent.mjs TREE "TASK"
// It needs @anthropic-ai/sdk, ANTHROPIC_API_KEY and ANTHROPIC_MODEL.
import Anthropic from "@anthropic-ai/sdk";
import { openProject } from "mcp-project";

const MOST_TURNS = 20;
const [tree, task] = process.argv.slice(2);
const project = await openProject({ out: tree });
const files = new Map(Object.entries(await project.files()));

const tool = (name, description, key) => ({
  name,
  description,
  input_schema: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
});
const tools = [
  tool("read", "Read a catalog page or a tool's file, by its path in the tree.", "path"),
  tool(
    "execute",
    'Run TypeScript and get what it returns. Import nothing: a tool is `await servers["name"].tool({ ... })`.',
    "code",
  ),
];
const actions = {
  read: ({ path }) => files.get(path) ?? "There is no such file.",
  execute: async ({ code }) => JSON.stringify(await project.execute(code)).slice(0, 20_000),
};

const anthropic = new Anthropic();
const messages = [{ role: "user", content: task }];
for (let turn = 0; turn < MOST_TURNS; turn++) {
  const { content } = await anthropic.messages.create({
    model: process.env.ANTHROPIC_MODEL,
    max_tokens: 4000,
    system: files.get("catalog.md"),
    tools,
    messages,
  });
  for (const block of content) if (block.type === "text") console.log(block.text);
  const results = [];
  for (const { id, name, input } of content.filter(({ type }) => type === "tool_use"))
    results.push({ type: "tool_result", tool_use_id: id, content: await actions[name](input) });
  if (results.length === 0) break;
  messages.push({ role: "assistant", content }, { role: "user", content: results });
}
await project.close();
