import { GENERATED_MARK, type OutputOptions } from "../model/output.js";
import type { Server } from "../model/server.js";
import { shellWord, shorten } from "../model/text.js";
import { codeBlock, inlineCode } from "./catalog/markdown.js";
import { commonest, nounsOf } from "./catalog/topics.js";
import { importPath } from "./code/module.js";

export const SKILL_FILE = "SKILL.md";

/** The Agent Skills format limits a description to 1,024 characters, and this leaves room for the fixed text. */
const MOST_ABOUT_SERVERS = 800;

export interface SkillPlace {
  name: string;
  /** The path to the tree from the skill's folder and from the project's folder, with forward slashes. */
  fromSkill: string;
  fromProject: string;
}

/** The Agent Skills format requires a name of lower-case letters and digits, joined by single hyphens. */
export function skillName(folder: string): string {
  const name = folder.toLowerCase().slice(0, 64);
  return name.match(/[a-z\d]+/g)?.join("-") ?? "tools";
}

/** Emits SKILL.md, which tells a coding agent when to use the tree and how to find and call a tool. */
export function skillFile(
  servers: readonly Server[],
  options: OutputOptions,
  { name, fromSkill, fromProject }: SkillPlace,
): string {
  const topicsEach = servers.length > 12 ? 0 : 4;
  const about = servers.map((server) => {
    const topics = commonest(server.tools.flatMap(nounsOf), topicsEach);
    return topics.length > 0 ? `${server.name} (${topics.join(", ")})` : server.name;
  });
  const description = `Call this project's tools from a TypeScript script. Use when a task needs ${shorten(about.join(", "), MOST_ABOUT_SERVERS)}.`;
  const catalog = options.catalog.includes("markdown") ? "catalog.md" : "catalog.json";
  const link = `[the catalog](${`${fromSkill}/${catalog}`.split("/").map(encodeURIComponent).join("/").replace(/[()]/g, "\\$&")})`;
  const module = importPath(`./${fromProject}/<server>/${options.index ? "index" : "<tool>"}`, options);
  return `---
# ${GENERATED_MARK}
name: ${JSON.stringify(name)}
description: ${JSON.stringify(description)}
---

Each tool is a typed function in a file of its own under ${inlineCode(fromProject)}. Run these commands from the folder that holds that path.

1. Find the tools: ${options.catalog.length > 0 ? `read ${link}, or ` : ""}run ${inlineCode(`npx mcp-project search "WORDS" -o ${shellWord(fromProject)}`)}.
2. Read the file of each tool that you will call, and no others.
3. Write a script that chains the calls and prints only what you need:

${codeBlock(`import { <tool> } from ${JSON.stringify(module)};\nconsole.log(await <tool>({ … }));`, "ts")}

4. Run it with \`npx mcp-project run script.ts\`. A wrong argument fails the type check before any call is made.

A failed call throws a \`ToolError\`. Calls before it have had their effect, so do not repeat them blindly.
`;
}
