import { messageOf, ProjectError } from "../../model/errors.js";
import type { FoundTool, Server } from "../../model/server.js";
import { shorten } from "../../model/text.js";
import { summaryOf } from "../../model/tool-entry.js";
import { findTool } from "../../search/find-tool.js";
import { overview, toolsAt } from "../browse.js";
import { ownTool } from "../own-tool.js";
import type { ServedTool } from "../service.js";
import { replyTo } from "../../sandbox/reply.js";
import { callSignature, type ScriptRunner } from "../../sandbox/script-runner.js";

export interface CodeMode {
  runner: ScriptRunner;
  /** Gives `server/function` for the best matches. */
  search(query: string, limit?: number): Promise<string[]>;
  scriptsAtOnce: number;
  replyCharacters: number;
  /** Runs after each script, before its reply. */
  afterScript?(): Promise<void>;
}

const BROWSED_AT_ONCE = 50;
const SCRIPT_CHARACTERS = 200_000;
const INSTRUCTIONS_SHOWN = 2_000;

/** The three tools that stand in for any number. */
export function codeTools(mode: CodeMode): ServedTool[] {
  const { runner } = mode;
  const { toolbox } = runner;
  const line = (found: FoundTool): string => `${callSignature(found)} // ${summaryOf(found.tool)}`;
  const search = async ({ query = "", limit }: { query?: string; limit?: number }): Promise<string> => {
    runner.typeCheck.start();
    if (query.trim() === "")
      return `${overview(toolbox.servers)}\nSearch for words, or for "server" or "server/group" to list it.`;
    const listed = toolsAt(toolbox.servers, query);
    if (listed.length === 0)
      return (
        (await mode.search(query, limit)).map((name) => line(findTool(toolbox.servers, name))).join("\n") ||
        "No tool matches. Search with no query to browse."
      );
    const shown = listed.slice(0, limit ?? BROWSED_AT_ONCE);
    const advice = listed[0]?.server.instructions;
    const more = listed.length - shown.length;
    return [
      advice && shorten(advice, INSTRUCTIONS_SHOWN),
      ...shown.map(line),
      more > 0 && `… and ${more} more. Add words, or raise the limit.`,
    ]
      .filter(Boolean)
      .join("\n");
  };
  const describe = async ({ tools }: { tools: string[] }): Promise<string> => {
    const problems: string[] = [];
    const found = tools.flatMap((name) => {
      try {
        return findTool(toolbox.servers, withSlash(name, toolbox.servers));
      } catch (error) {
        problems.push(messageOf(error).replace(/`mcp-project inspect`.*/, "Use search."));
        return [];
      }
    });
    if (found.length === 0) throw new ProjectError("usage", problems.join("\n"));
    return [...[...(await toolbox.filesOf(found))].map(([path, text]) => `// ${path}\n${text}`), ...problems].join(
      "\n",
    );
  };
  let running = 0;
  const isReadOnly = toolbox.servers.every(({ tools }) => tools.every(({ hints }) => hints?.readOnly));
  return [
    ownTool(
      {
        name: "search",
        description:
          "Find tools by what they do, and get their signatures. With no query, list the servers and groups.",
        properties: { query: { type: "string" }, limit: { type: "integer", minimum: 1, maximum: 200 } },
        readOnly: true,
      },
      search,
    ),
    ownTool(
      {
        name: "describe",
        description: 'Get the full TypeScript of tools, each named "server/tool".',
        properties: { tools: { type: "array", items: { type: "string" }, minItems: 1, maxItems: 20 } },
        required: ["tools"],
        readOnly: true,
      },
      describe,
    ),
    ownTool<{ code: string }>(
      {
        name: "execute",
        description:
          'Run TypeScript, the body of an async function, and get what it returns and logs. Call a tool as `await servers["server"].tool({ ... })`; ' +
          "it gives the parsed result or throws. The code is type-checked first. Chain calls, use Promise.all, and return only what you need. " +
          "Globals: console, setTimeout, URL, URLSearchParams, TextEncoder, TextDecoder, atob, btoa. There are no imports, files or fetch, and no state between scripts.",
        properties: { code: { type: "string", maxLength: SCRIPT_CHARACTERS } },
        required: ["code"],
        readOnly: isReadOnly,
      },
      async ({ code }, context) => {
        if (running >= mode.scriptsAtOnce)
          throw new ProjectError(
            "limit",
            `${running} scripts are running, which is the limit, so this one was not run.`,
            "Try again shortly.",
          );
        running++;
        try {
          await runner.check(code);
          const outcome = await runner.run(code, context);
          await mode.afterScript?.();
          return replyTo(outcome, mode.replyCharacters);
        } finally {
          running--;
        }
      },
    ),
  ];
}

/** An agent often names a tool as it would call it. */
function withSlash(name: string, servers: readonly Server[]): string {
  const [, quoted, plain, rest] = /^(?:servers\["(.+?)"\]|(?:servers\.)?([^./]+))\.([\w$]+)$/.exec(name) ?? [];
  const server = servers.find((one) => one.name === (quoted ?? plain));
  return server?.tools.some((tool) => tool.function === rest) ? `${server.name}/${rest}` : name;
}
