import { counted, grouped, printable } from "../../model/text.js";
import type { Analysis, ListCost, ServerCosts, ToolCost } from "../analysis.js";
import { saving, waysOf, type Way } from "./comparison.js";
import { PAGE_SCRIPT } from "./page-script.js";
import { PAGE_STYLE } from "./page-style.js";

/** Every report starts with this mark, so that a user's own file is never mistaken for a report and overwritten. */
export const REPORT_MARK = "<!-- A report of mcp-project analyze. It is replaced by the next one. -->";

const TOOL_COLUMNS: [keyof ToolCost, string][] = [
  ["function", "Tool"],
  ["modelTokens", "Model tokens"],
  ["tokens", "Sent tokens"],
  ["catalogTokens", "Catalog path"],
  ["schemaBytes", "Schema bytes"],
  ["sharedDefinitions", "Shared"],
];

/** Builds a self-contained HTML page. Its Content Security Policy allows only its own script and style. */
export async function reportPage(analysis: Analysis, notes: readonly string[] = []): Promise<string> {
  const { tokenizer, total, servers, tools } = analysis;
  const sources = `script-src '${await hashSource(PAGE_SCRIPT)}'; style-src '${await hashSource(PAGE_STYLE)}'`;
  const shown = tools.map((tool) => ({ ...tool, description: printable(tool.description ?? "") }));
  const ways = waysOf(total);
  const most = Math.max(...ways.map(({ tokens }) => tokens));
  return `<!doctype html>
${REPORT_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${sources}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>What the tools cost</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<main>
<h1>What the tools cost</h1>
<p class="muted">${counted(total.full.tools, "tool")} of ${counted(servers.length, "server")}, in tokens that a model reads. Counted with ${escaped(tokenizer)}.</p>
${notes.map((note) => `<p class="note">${escaped(note)}</p>`).join("\n")}
<ul class="ways">${ways.map((way) => wayCard(way, most)).join("\n")}</ul>
${serverSection(analysis)}
${toolSection(analysis)}
<h2>How it is counted</h2>
<dl>
<dt>Model tokens</dt><dd>Name, description and input schema as compact JSON, which is what hosts usually give the model. Every saving is against this figure.</dd>
<dt>Sent tokens</dt><dd>The whole definition that an MCP host is sent, with output schema and annotations.</dd>
<dt>Catalog path</dt><dd>The catalog pages that lead to a tool, its file and the types that it imports. For a selection, each file counts once.</dd>
<dt>Shared</dt><dd>The named schemas of an API that the tools reach.</dd>
</dl>
</main>
<script type="application/json" id="data">${JSON.stringify(shown).replaceAll("<", "\\u003c")}</script>
<script type="module">${PAGE_SCRIPT}</script>
</body>
</html>
`;
}

function wayCard({ kind, label, tokens, saving: change }: Way, most: number): string {
  return `<li><span class="muted">${label}</span><strong>${grouped(tokens)}</strong>${bar(kind, tokens, most)}<span>${change || "The baseline"}</span></li>`;
}

function serverSection({ servers, total }: Analysis): string {
  const sorted = servers.toSorted((a, b) => b.full.modelTokens - a.full.modelTokens);
  const most = Math.max(0, ...servers.flatMap(({ full, catalog }) => [full.modelTokens, catalog.medianTokens]));
  const headings = ["Server", "Model tokens", "Catalog path, median", "Tools", "Sent tokens", "Schema bytes", "Shared"];
  return `<h2 id="servers">Servers</h2>
<div class="scroll" role="region" aria-labelledby="servers" tabindex="0"><table>
<thead><tr>${headings.map((heading) => `<th scope="col">${heading}</th>`).join("")}</tr></thead>
<tbody>${sorted.map((server) => serverRows(server, most)).join("\n")}</tbody>
${servers.length > 1 ? `<tfoot>${serverRows({ name: "Total", ...total })}</tfoot>` : ""}
</table></div>`;
}

/** `most` is the full width of a bar. The total row omits it and has no bars, as it would dwarf the others. */
function serverRows({ name, full, selection, catalog }: ServerCosts, most?: number): string {
  const figure = (kind: Way["kind"], tokens: number): string => {
    const change = kind === "full" ? "" : `<span class="muted">${saving(tokens, full.modelTokens)}</span> `;
    return change + grouped(tokens) + (most === undefined ? "" : bar(kind, tokens, most));
  };
  const cells = (kind: Way["kind"], list: ListCost, pathTokens: number): string =>
    [
      figure(kind, list.modelTokens),
      figure("catalog", pathTokens),
      ...[list.tools, list.tokens, list.schemaBytes, list.sharedDefinitions].map(grouped),
    ]
      .map((cell) => `<td>${cell}</td>`)
      .join("");
  const whole = `<tr><th scope="row">${escaped(name)}</th>${cells("full", full, catalog.medianTokens)}</tr>`;
  if (!selection?.tools) return whole;
  const part = cells("selection", selection, catalog.selectionTokens ?? 0);
  return `${whole}<tr class="chosen"><th scope="row">Selection <span class="muted">(path to all of it)</span></th>${part}</tr>`;
}

function toolSection({ servers, total }: Analysis): string {
  const headings = TOOL_COLUMNS.map(
    ([key, label]) => `<th scope="col" data-key="${key}"><button type="button">${label}</button></th>`,
  );
  return `<h2 id="tools">Tools</h2>
<div class="controls">
<input id="filter" type="search" aria-label="Filter tools" placeholder="Filter by name or description">
<select id="server" aria-label="Server"><option value="">All servers</option>${servers.map(({ name }) => `<option>${escaped(name)}</option>`).join("")}</select>
<label${total.selection ? "" : " hidden"}><input id="chosen" type="checkbox"> Selected only</label>
<span id="status" class="muted" role="status"></span>
</div>
<noscript><p class="note">The table of tools needs JavaScript.</p></noscript>
<div class="scroll" role="region" aria-labelledby="tools" tabindex="0"><table>
<thead><tr>${headings.join("")}</tr></thead>
<tbody id="rows"></tbody>
</table></div>
<button id="more" type="button" hidden>Show more</button>`;
}

function bar(kind: Way["kind"], amount: number, most: number): string {
  return `<progress class="${kind}" max="${most || 1}" value="${amount}" aria-hidden="true"></progress>`;
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Returns the hash by which a Content Security Policy allows an inline script or style (CSP 3, section 2.3.1). */
async function hashSource(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return `sha256-${btoa(String.fromCharCode(...new Uint8Array(hash)))}`;
}
