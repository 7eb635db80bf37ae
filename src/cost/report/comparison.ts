import { counted } from "../../model/text.js";
import type { Costs } from "../analysis.js";

/** One way to give tools to a model, with its cost. */
export interface Way {
  kind: "full" | "selection" | "catalog";
  label: string;
  tokens: number;
  /** The saving compared with the full list, such as "92.5% less". */
  saving: string;
}

/** The percentage is rounded down, so that a saving is never overstated. */
export function saving(tokens: number, baseline: number): string {
  if (baseline === 0) return "";
  if (tokens === baseline) return "the same";
  const percent = (Math.floor((Math.abs(baseline - tokens) * 1000) / baseline) / 10).toFixed(1);
  return `${percent}% ${tokens < baseline ? "less" : "more"}`;
}

/** Savings are measured against `modelTokens` of the full list, which is smaller than `tokens` and so is cautious. */
export function waysOf({ full, selection, catalog }: Costs): Way[] {
  const way = (kind: Way["kind"], label: string, tokens: number): Way => ({
    kind,
    label,
    tokens,
    saving: kind === "full" ? "" : saving(tokens, full.modelTokens),
  });
  const ways = [way("full", `Full list, ${counted(full.tools, "tool")}`, full.modelTokens)];
  if (selection) {
    const tools = counted(selection.tools, "tool");
    ways.push(way("selection", `Selection, ${tools}`, selection.modelTokens));
    ways.push(way("catalog", `Catalog path to the selection`, catalog.selectionTokens ?? 0));
  }
  return [...ways, way("catalog", "Catalog path to one tool, median", catalog.medianTokens)];
}
