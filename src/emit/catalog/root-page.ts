import type { Files, OutputOptions } from "../../model/output.js";
import type { Server } from "../../model/server.js";
import { counted } from "../../model/text.js";
import { importPath } from "../code/module.js";
import { codeBlock, page } from "./markdown.js";
import { linkLine, PageSet, type Link } from "./page-set.js";
import { loadMeasure, surelyFits } from "./paging.js";
import { commonest, nounsOf } from "./topics.js";

const ROOT_PAGE = "catalog.md";

/** Emits the page that an agent reads first, which explains how to use the tree and links to each server. */
export async function rootPages(servers: readonly Server[], options: OutputOptions): Promise<Files> {
  const links = servers.map(serverLink);
  const compose = (list: string): string => page("Tools", ...usageGuide(options), "## Servers", list);
  const text = compose(links.map((link) => linkLine(link, ROOT_PAGE)).join("\n"));
  if (surelyFits(text)) return new Map([[ROOT_PAGE, text]]);
  // A server name cannot start with "catalog.", so this folder cannot collide with a server's.
  const pages = new PageSet("catalog.pages");
  return new Map([[ROOT_PAGE, pages.index(ROOT_PAGE, links, compose, await loadMeasure())], ...pages.files]);
}

function serverLink({ name, tools }: Server): Link {
  const nouns = tools.flatMap(nounsOf).filter((noun) => !name.toLowerCase().includes(noun));
  const note = [counted(tools.length, "tool"), commonest(nouns, 5).join(", ")].filter(Boolean).join("; ");
  return { label: name, path: `${name}/catalog.md`, note };
}

function usageGuide(options: OutputOptions): string[] {
  const module = importPath(`./<this folder>/<server>/${options.index ? "index" : "<tool>"}`, options);
  const script = `import { <tool> } from "${module}";\nconsole.log(await <tool>({ … }));`;
  const running = options.clientImport
    ? ""
    : " Run it with `npx mcp-project run script.ts`, which checks the types before any call. A failed call throws a `ToolError`.";
  return [
    "Each tool is a typed async function in a file of its own. Open a server's catalog below, read only the tool files that you need, then write a script:",
    codeBlock(script, "ts"),
    `Chain calls and filter results in the script, and print only what you need.${running} Where a result is \`unknown\`, print it once, then pass its type: \`<tool><Shape>(…)\`.`,
  ];
}
