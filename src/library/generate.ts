import {
  catalogFormats,
  CATALOG_DETAILS,
  DEFAULT_OUTPUT,
  IMPORT_EXTENSIONS,
  oneOf,
  type CatalogDetail,
  type CatalogFormat,
  type ImportExtension,
  type OutputOptions,
} from "../model/output.js";
import type { Selection } from "../model/source.js";
import { serverToolEntry, type ServerToolEntry } from "../model/tool-entry.js";
import { standingAlone } from "../schema/prune.js";
import { readTools, type ServerInputs } from "./inputs.js";

export interface GenerateOptions {
  servers: ServerInputs;
  catalog?: {
    /** @default "markdown" */
    format?: CatalogFormat | "none" | readonly CatalogFormat[];
    /** @default "summary" */
    detail?: CatalogDetail;
  };
  /** Where tool files import `callMCPTool` from, in place of our runtime. `{server}` stands for the folder. */
  clientImportPath?: string;
  /** @default true */
  indexFiles?: boolean;
  /** @default "js" */
  importExtension?: ImportExtension;
  /** Gives the function name for a wire name. Names that are unusable or clash are still mended. */
  sanitize?: (wireName: string) => string;
  /** Replaces the comment that opens each TypeScript file. */
  header?: string;
  select?: Selection;
}

export interface GenerateResult {
  /** Path relative to the tree, with forward slashes, to text. */
  files: Record<string, string>;
  tools: ServerToolEntry[];
  /** What was degraded or skipped. */
  warnings: string[];
}

/** Gives the tree's files for connected clients and API descriptions, and writes nothing. */
export async function generate(options: GenerateOptions): Promise<GenerateResult> {
  // A caller without the compiler's help may pass nothing.
  const given = { ...options, servers: options?.servers ?? {} };
  const output = outputOf(given);
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const [{ servers }, { emitTree }] = await Promise.all([readTools(given, warn), import("../emit/emit-tree.js")]);
  const files = await emitTree({ options: output, sources: [], servers }, warn);
  const tools = servers.flatMap((server) =>
    server.tools.map((tool) => serverToolEntry(server.name, standingAlone(tool, server), "full")),
  );
  return { files: Object.fromEntries(files), tools, warnings };
}

function outputOf({ catalog, indexFiles, importExtension, clientImportPath, header }: GenerateOptions): OutputOptions {
  return {
    catalog: catalogFormats("catalog.format", [catalog?.format ?? DEFAULT_OUTPUT.catalog].flat()),
    detail: oneOf("catalog.detail", catalog?.detail ?? DEFAULT_OUTPUT.detail, CATALOG_DETAILS),
    index: indexFiles ?? DEFAULT_OUTPUT.index,
    importExtension: oneOf("importExtension", importExtension ?? DEFAULT_OUTPUT.importExtension, IMPORT_EXTENSIONS),
    clientImport: clientImportPath,
    header,
  };
}
