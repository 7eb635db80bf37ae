import { grouped, oneLine } from "../../model/text.js";
import type { Analysis, ListCost, ServerCosts } from "../analysis.js";
import { waysOf } from "./comparison.js";

const HEAVIEST_SHOWN = 10;
const LIST_HEADINGS = ["TOOLS", "SCHEMA BYTES", "SHARED", "SENT", "MODEL"];

/** Formats the analysis as tables for a terminal. */
export function reportText({ tokenizer, total, servers, tools }: Analysis): string {
  const rows: ServerCosts[] = servers.length > 1 ? [...servers, { name: "(total)", ...total }] : servers;
  const heaviest = tools.filter(({ selected }) => selected).slice(0, HEAVIEST_SHOWN);
  return [
    `Tokens that a model reads (${tokenizer})\n` +
      table(waysOf(total).map(({ label, tokens, saving }) => [label, grouped(tokens), saving])),
    table([
      ["FULL LIST", ...LIST_HEADINGS, "MEDIAN PATH"],
      ...rows.map(({ name, full, catalog }) => [name, ...listCells(full), grouped(catalog.medianTokens)]),
    ]),
    total.selection &&
      table([
        ["SELECTION", ...LIST_HEADINGS, "ALL PATHS"],
        ...rows.flatMap(({ name, selection, catalog }) =>
          selection?.tools ? [[name, ...listCells(selection), grouped(catalog.selectionTokens ?? 0)]] : [],
        ),
      ]),
    heaviest.length > 0 &&
      table([
        [total.selection ? "HEAVIEST SELECTED" : "HEAVIEST", "SENT", "MODEL", "PATH"],
        ...heaviest.map((tool) => [
          oneLine(`${tool.server}/${tool.function}`),
          ...[tool.tokens, tool.modelTokens, tool.catalogTokens].map(grouped),
        ]),
      ]),
    [
      "SENT    tokens of the whole definitions, as an MCP host is sent them",
      "MODEL   tokens of name, description and input schema; savings are against this",
      "PATH    tokens of the catalog pages to a tool, its file and the types it imports",
      "SHARED  named schemas of an API that the tools reach",
    ].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function listCells({ tools, schemaBytes, sharedDefinitions, tokens, modelTokens }: ListCost): string[] {
  return [tools, schemaBytes, sharedDefinitions, tokens, modelTokens].map(grouped);
}

/** Aligns the first column on the left and the others, which hold figures, on the right. */
function table(rows: readonly string[][]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, cell.length)));
  const pad = (cell: string, i: number): string => cell[i === 0 ? "padEnd" : "padStart"](widths[i] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
