import type { Core, Globals } from "./core.js";

/** The helpers for results that are text. The host runs the same code that a tree's client.ts exports. */
export const textGlobals: Globals = {
  install,
  lazy: ["codeBlocksOf", "sectionOf", "tableOf"],
  types: `
declare function codeBlocksOf(text: unknown, language?: string): string[];
declare function sectionOf(text: unknown, heading: string): string | null;
declare function tableOf(text: unknown, format?: "csv" | "tsv"): Record<string, string>[];`,
};

function install({ host }: Core): Record<string, unknown> {
  const relay =
    (name: string) =>
    (text: unknown, option?: unknown): unknown =>
      host(name, { text, option });
  return { codeBlocksOf: relay("codeBlocksOf"), sectionOf: relay("sectionOf"), tableOf: relay("tableOf") };
}
