import { posix } from "node:path";
import type { Files } from "../model/output.js";
import { toolFile, type Tool } from "../model/server.js";

const CODE_BLOCK = /^(`{3,})\w*\n[^]*?\n\1(?=\n)/gm;
const PAGE_LINK = /^ *- \[(?:\\.|[^\\\]])*\]\(([^)]+)\)/gm;
const INSTRUCTIONS_LINK = /^(?:Read )?\[[^\]]*\]\(([^)]+)\)/gm;
/** A root page that lists the tools has one such heading for each server. */
const SERVER_HEADING = /^## \[(?:\\.|[^\\\]])*\]\(([^)]+)\)$/gm;
const TOOL_LINE = /^- `+ ?([^`(<\s]+)/gm;
const TYPE_IMPORT = /^import type \{ \S+ \} from "(\.[^"]*?)(?:\.[jt]s)?";$/gm;

export type PathTo = (server: string, tool: Tool) => string[];

/**
 * Finds the files that an agent reads to call a tool. It follows the links and imports in the emitted text, as an agent
 * would, so the figures stay right if the layout of the tree changes.
 */
export function catalogPaths(files: Files): PathTo {
  const pagesTo = pagesByToolFile(files);
  const imports = new Map<string, string[]>();
  for (const [path, text] of files) {
    if (!path.endsWith(".ts")) continue;
    const modules = targets(path, text, TYPE_IMPORT).map((module) => `${module}.ts`);
    const emitted = modules.filter((module) => files.has(module));
    imports.set(path, emitted);
  }
  return (server, tool) => {
    const own = toolFile(server, tool);
    const code = new Set([own]);
    for (const path of code) for (const imported of imports.get(path) ?? []) code.add(imported);
    return [...(pagesTo.get(own) ?? []), ...code];
  };
}

function pagesByToolFile(files: Files): Map<string, string[]> {
  // Code blocks are removed because they quote a server's instructions, which may look like links or tool lines.
  const prose = (page: string): string => (files.get(page) ?? "").replace(CODE_BLOCK, "");
  const withInstructions = (page: string, text: string): string[] => {
    const pages = new Set([page, ...targets(page, text, INSTRUCTIONS_LINK)]);
    for (const from of pages)
      if (from !== page) for (const next of targets(from, prose(from), INSTRUCTIONS_LINK)) pages.add(next);
    return [...pages];
  };

  const pagesTo = new Map<string, string[]>();
  const trails = new Map<string, string[]>([["catalog.md", []]]);
  for (const [page, before] of trails) {
    for (const section of prose(page).split(/^(?=## \[)/m)) {
      const trail = [...before, ...withInstructions(page, section)];
      const [server = ""] = (targets(page, section, SERVER_HEADING)[0] ?? page).split("/");
      for (const [, name = ""] of section.matchAll(TOOL_LINE)) {
        const file = toolFile(server, { function: name });
        if (!pagesTo.has(file)) pagesTo.set(file, trail);
      }
      for (const next of targets(page, section, PAGE_LINK)) if (!trails.has(next)) trails.set(next, trail);
    }
  }
  return pagesTo;
}

function targets(from: string, text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, target = ""]) => posix.join(posix.dirname(from), target));
}
