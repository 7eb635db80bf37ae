import type { Analysis } from "../cost/analysis.js";
import { DEFAULT_OUTPUT } from "../model/output.js";
import { isCallable } from "../model/server.js";
import { readLock } from "../project/tree/read-lock.js";
import {
  finderOf,
  searchWith,
  suggestWith,
  type Finder,
  type SearchHit,
  type SuggestResult,
} from "../search/finder.js";
import { treeFinder } from "../project/tree/cached-finder.js";
import { readVocabulary } from "../project/tree/vocabulary-file.js";
import { readTools, treeDirOf, type ToolsOptions } from "./inputs.js";

export interface SearchOptions extends ToolsOptions {
  /** @default 10 */
  limit?: number;
}

/** The tools that answer some words, best first. */
export async function search(query: string, options: SearchOptions = {}): Promise<SearchHit[]> {
  return searchWith(await finderFor(options), String(query ?? ""), options.limit);
}

/** The smallest set of tools for a whole job. */
export async function suggest(intent: string, options: ToolsOptions = {}): Promise<SuggestResult> {
  return suggestWith(await finderFor(options), String(intent ?? ""));
}

/** What the tools cost in tokens: all of them, the selection, and the path through the catalog. */
export async function analyze(options: ToolsOptions = {}): Promise<Analysis> {
  const { all, servers } = await readTools(options, () => {});
  const { analyzeServers } = await import("../cost/analyze.js");
  const lock = options.servers ? undefined : readLock(treeDirOf(options));
  return analyzeServers(all.filter(isCallable), servers, lock?.options ?? DEFAULT_OUTPUT);
}

async function finderFor(options: ToolsOptions): Promise<Finder> {
  const treeDir = treeDirOf(options);
  if (!options.servers && !options.select) return treeFinder(treeDir);
  const { servers } = await readTools(options, () => {});
  return finderOf(servers, await readVocabulary(treeDir));
}
