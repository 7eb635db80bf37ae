import { splitWords } from "../../model/names.js";
import type { CatalogDetail, Files } from "../../model/output.js";
import { commandOf, isCallable, type Server, type Tool } from "../../model/server.js";
import { counted, shorten } from "../../model/text.js";
import { summaryOf } from "../../model/tool-entry.js";
import { signatureOf } from "../code/signature.js";
import { codeBlock, inlineCode, inlineText, page } from "./markdown.js";
import { PageSet, type Link } from "./page-set.js";
import { fits, lineCost, LIST_BUDGET, loadMeasure, pack, surelyFits, type Measure } from "./paging.js";
import { commonest, groupTools, nounsOf, singular, type Group } from "./topics.js";

/** Longer instructions get pages of their own, so that they do not crowd out the list. */
const INSTRUCTIONS_BUDGET = 900;
/** An agent reads the index and one page of tools, so pages well under the limit cost it fewer tokens. */
const TOOL_PAGE_BUDGET = 1200;
/** This is limited because the link to a page names every group on it. */
const GROUPS_PER_PAGE = 14;
const MOST_VARIABLES = 12;
const SIGNATURE_LENGTH = 240;

/** Emits a server's catalog.md, and further pages under catalog/ if one page is not enough. */
export async function serverPages(server: Server, detail: CatalogDetail): Promise<Files> {
  const path = `${server.name}/catalog.md`;
  const lines = new Map(server.tools.map((tool) => [tool, toolLine(tool, server, detail)]));
  const opening = `${counted(server.tools.length, "tool")}. ${whereFilesAre(server)}`;
  const instructions = server.instructions?.trim();
  const quoted = instructions && `## The server's instructions\n\n${codeBlock(instructions, "text")}`;
  const compose = (advice: string | undefined, list: string): string =>
    page(inlineText(server.name), opening, variableList(server), advice, advice && "## Tools", list);

  const groups = groupTools(server.tools);
  const everyTool = groups.some(({ isTag }) => isTag) ? listByTag(groups, lines) : [...lines.values()].join("\n");
  const onePage = compose(quoted, everyTool);
  if (surelyFits(onePage)) return new Map([[path, onePage]]);
  const measure = await loadMeasure();
  if (fits(onePage, measure)) return new Map([[path, onePage]]);

  const pages = new PageSet(`${server.name}/catalog`);
  const isLong = instructions && quoted && !fits(quoted, measure, INSTRUCTIONS_BUDGET);
  const advice = isLong ? addInstructionPages(instructions, pages, measure) : quoted;
  const text = fits(compose(advice, everyTool), measure)
    ? compose(advice, everyTool)
    : pages.index(path, addToolPages(server, groups, lines, pages, measure), (list) => compose(advice, list), measure);
  return new Map([[path, text], ...pages.files]);
}

function variableList({ variables = [] }: Server): string | undefined {
  if (variables.length === 0) return undefined;
  const shown = variables
    .slice(0, MOST_VARIABLES)
    .map(({ name, purpose }) => `${inlineCode(shorten(name, 80))} (${inlineText(shorten(purpose, 60))})`);
  const more = variables.length - shown.length;
  return `Read from the environment: ${shown.join(", ")}${more > 0 ? `, and ${more} more that the lock file lists` : ""}.`;
}

function whereFilesAre(server: Server): string {
  if (!isCallable(server))
    return `These have no functions: run them in a terminal. ${inlineCode(`npx mcp-project inspect ${server.name}/<name>`)} gives one's help.`;
  return `Read ${inlineCode(`${server.name}/<tool>.ts`)} before you call one.`;
}

function toolLine(tool: Tool, server: Server, detail: CatalogDetail): string {
  const command = commandOf(tool);
  if (command !== undefined)
    return ["-", inlineCode(command), detail !== "names" && inlineText(summaryOf(tool))].filter(Boolean).join(" ");
  if (detail === "names") return `- ${inlineCode(tool.function)}`;
  const name = inlineCode(detail === "full" ? signatureOf(tool, server, SIGNATURE_LENGTH) : tool.function);
  const { readOnly, destructive } = tool.hints ?? {};
  const effect = readOnly ? "read-only" : destructive && "destructive";
  const marks = [effect, tool.deprecated && "deprecated"].filter(Boolean).join(", ");
  return ["-", name, inlineText(summaryOf(tool)), marks && `(${marks})`].filter(Boolean).join(" ");
}

function listByTag(groups: readonly Group[], lines: Map<Tool, string>): string {
  const untagged = { name: "Other", tools: groups.flatMap(({ isTag, tools }) => (isTag ? [] : tools)) };
  return [...groups.filter(({ isTag }) => isTag), untagged]
    .filter(({ tools }) => tools.length > 0)
    .map(({ name, tools }) =>
      [`### ${inlineText(shorten(name, 60))}`, ...tools.map((tool) => lines.get(tool))].join("\n"),
    )
    .join("\n\n");
}

function addToolPages(
  server: Server,
  everyGroup: readonly Group[],
  lines: Map<Tool, string>,
  pages: PageSet,
  measure: Measure,
): Link[] {
  const costs = new Map([...lines].map(([tool, line]) => [tool, lineCost(line, measure)]));
  const toolCost = (tool: Tool): number => costs.get(tool) ?? 0;
  const parts = everyGroup.flatMap((group) =>
    pack(group.tools, toolCost, TOOL_PAGE_BUDGET).map((tools): Group => ({ ...group, tools })),
  );
  const partCost = ({ isTag, tools }: Group): number =>
    Math.max(
      TOOL_PAGE_BUDGET / (isTag ? 1 : GROUPS_PER_PAGE),
      tools.reduce((sum, tool) => sum + toolCost(tool), 0),
    );

  return pack(parts, partCost, TOOL_PAGE_BUDGET).map((groups) => {
    const names = [...new Set(groups.map(({ name }) => shorten(name, groups.length > 1 ? 24 : 60)))];
    const tools = groups.flatMap((group) => group.tools);
    const title = inlineText(shorten(`${server.name}: ${names.join(", ")}`, 60));
    const list = tools.map((tool) => lines.get(tool)).join("\n");
    const path = pages.add(names[0] ?? "tools", () => page(title, whereFilesAre(server), list));
    // A group that spans pages is sorted by the next noun in its tools' names, so those nouns tell the pages apart.
    const inNames = new Set(names.flatMap(splitWords).map((word) => singular(word.toLowerCase())));
    const nextNouns = tools.flatMap((tool) => nounsOf(tool).find((noun) => !inNames.has(singular(noun))) ?? []);
    const topics = commonest(nextNouns, Math.max(0, 11 - names.length));
    const note = counted(tools.length, "tool") + (topics.length > 0 ? `; ${topics.join(", ")}` : "");
    return { label: names.join(", "), path, note };
  });
}

/** Splits long instructions over pages that each link to the next, and returns a line that links to the first. */
function addInstructionPages(instructions: string, pages: PageSet, measure: Measure): string {
  const pieces = instructions.match(/[^\n]{1,300}\n?|\n/gu) ?? [];
  const runs = pack(pieces, measure, LIST_BUDGET);
  runs.forEach((run, i) => {
    const next = i + 1 < runs.length ? `[Continued](instructions.${i + 2}.md)` : undefined;
    pages.add("instructions", () => page("The server's instructions", codeBlock(run.join("").trimEnd(), "text"), next));
  });
  return "Read [the server's instructions](catalog/instructions.md) first.";
}
