import type { McpSession } from "../../runtime/transports/mcp/mcp-session.js";
import { redactor } from "../../secrets/redact.js";
import type { McpConnection } from "../../model/connection.js";
import { ProjectError, type Warn } from "../../model/errors.js";
import { compareText } from "../../model/json.js";
import { LIMITS } from "../../model/limits.js";
import { shortFolderName } from "../../model/names.js";
import type { Server, SourceTool } from "../../model/server.js";
import type { TextCleaner } from "./canonical.js";
import { pathReplacer, printedSpellings } from "./machine-paths.js";
import { parseTool, type ParsedTool } from "./parse-tool.js";

export interface DescribeOptions {
  /** The folder. Defaults to a short form of the server's own name. */
  name?: string;
  connection: McpConnection;
  secrets: string[];
  /** Absolute folders that differ between machines, and so are replaced in the server's text. */
  projectDir?: string;
  homeDir?: string;
  warn: Warn;
}

type TextOptions = Pick<DescribeOptions, "secrets" | "projectDir" | "homeDir">;

/** Lists a server's tools as a model whose bytes depend on neither the machine nor the order of the list. */
export async function describeServer(session: McpSession, options: DescribeOptions): Promise<Server<SourceTool>> {
  const text = textCleaner(options);
  const prose = (value: unknown): string | undefined =>
    typeof value === "string" && value.trim() !== "" ? text.clean(value) : undefined;
  const name = options.name ?? ownFolderName(session, options);
  const title = prose(session.serverInfo.title) ?? prose(session.serverInfo.name);
  const instructions = prose(session.instructions);

  const listed = await session.listTools();
  if (listed.length > LIMITS.toolsPerServer) {
    const reason = `${name} lists ${listed.length} tools, and the limit is ${LIMITS.toolsPerServer}.`;
    throw new ProjectError("limit", reason, "Start the server with fewer tools, if it has an option for that.");
  }
  const tools = parseTools(listed, text, (message) => options.warn(`${name}: ${text.clean(message)}`));
  return {
    name,
    ...(title !== undefined && { title }),
    ...(instructions !== undefined && { instructions }),
    connection: options.connection,
    tools,
  };
}

/** The folder of a server that was given none. */
export function ownFolderName({ serverInfo }: McpSession, options: TextOptions): string {
  return shortFolderName(textCleaner(options).clean(serverInfo.name || serverInfo.title || ""));
}

function textCleaner({ secrets, projectDir, homeDir }: TextOptions): TextCleaner {
  const redact = redactor(secrets);
  const hidePaths = pathReplacer(
    [
      [projectDir, "<project>"],
      [homeDir, "~"],
    ],
    printedSpellings,
  );
  return {
    clean: (text) => hidePaths(redact(text)).replace(/\r\n?/g, "\n"),
    holdsSecret: (text) => redact(text) !== text,
  };
}

function parseTools(listed: unknown[], text: TextCleaner, warn: Warn): SourceTool[] {
  const byName = new Map<string, ParsedTool[]>();
  let nameless = 0;
  for (const raw of listed) {
    const parsed = parseTool(raw, text);
    if (!parsed) nameless++;
    else if (!byName.get(parsed.tool.name)?.push(parsed)) byName.set(parsed.tool.name, [parsed]);
  }
  if (nameless > 0)
    warn(nameless === 1 ? "skipped a tool that has no name." : `skipped ${nameless} tools that have no name.`);

  return [...byName]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, rivals]) => {
      const { tool, faults } = rivals.reduce(fuller);
      const subject = `tool ${JSON.stringify(name.slice(0, 100))}`;
      if (rivals.length > 1) warn(`${subject} is listed ${rivals.length} times; its fullest definition is kept.`);
      for (const fault of faults) warn(`${subject}: ${fault}.`);
      return tool;
    });
}

/** Chooses by content alone, since a server's order can change from one start to the next. */
function fuller(a: ParsedTool, b: ParsedTool): ParsedTool {
  const [first, second] = [JSON.stringify(a.tool), JSON.stringify(b.tool)];
  return (second.length - first.length || compareText(first, second)) <= 0 ? a : b;
}
