import { oneLine } from "../model/text.js";
import { finderOf, type Finder, type SearchHit } from "../search/finder.js";
import { treeFinder } from "../project/tree/cached-finder.js";
import { readVocabulary } from "../project/tree/vocabulary-file.js";
import { realPath } from "../platform/paths.js";
import { valueOf, type Arguments } from "./arguments.js";
import { SELECTION_FLAGS, SOURCE_FLAGS } from "./table/flags.js";

/** The tools that the flags name, ready to be searched, and the exit code for sources that could not be read. */
export async function finderFor(args: Arguments): Promise<{ finder?: Finder; code: number }> {
  const isWholeTree = !args.flags.some(({ name }) => name in SOURCE_FLAGS.flags || name in SELECTION_FLAGS.flags);
  if (isWholeTree) return { finder: await treeFinder(realPath(valueOf(args, "out") ?? "servers")), code: 0 };
  // Loaded only here, since start-up is most of a search's time.
  const { contextOf, reportFailures, serversOf } = await import("./common-arguments.js");
  const context = contextOf(args);
  const { servers, failures } = await serversOf(args, context);
  const code = reportFailures(failures);
  if (servers.length === 0 && code !== 0) return { code };
  return { finder: await finderOf(servers, await readVocabulary(context.treeDir)), code };
}

export function hitLines({ file, signature, summary, deprecated }: SearchHit): string[] {
  return [
    `${file}${deprecated ? " (deprecated)" : ""}`,
    `  ${oneLine(signature)}`,
    ...(summary ? [`  ${summary}`] : []),
  ];
}
