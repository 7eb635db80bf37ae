import { isDeepStrictEqual } from "node:util";
import { compareText } from "../../model/json.js";
import type { Lock, LockedSource } from "../../model/lock.js";
import type { RecordedSelection, Selection, Source } from "../../model/source.js";
import { isEmptySelection } from "../../search/filter.js";
import { readerOf } from "../../sources/readers.js";
import type { SourceContext } from "../../sources/source-reader.js";

/** A source of this run, with the selection that applies to it. */
export type PlannedSource = Omit<LockedSource, "servers">;

export function isSameSource(a: Source, b: Source, context: SourceContext): boolean {
  return a.kind === b.kind && readerOf(a).identity(a, context) === readerOf(b).identity(b, context);
}

/** A source that the tree already has keeps its folder, so that a server which renames itself breaks no import. */
export function planNamed(
  sources: readonly Source[],
  selection: Selection,
  lock: Lock | undefined,
  context: SourceContext,
): PlannedSource[] {
  return sources.map((source) => {
    const same = lock?.sources.filter((locked) => isSameSource(source, locked.source, context)) ?? [];
    const folder = source.folder ?? (same.length === 1 ? same[0]?.source.folder : undefined);
    const recorded = same.find((locked) => locked.source.folder === folder)?.selection;
    return { source: { ...source, folder } as Source, selection: keepingChoice(selection, recorded) };
  });
}

/** Each flag takes the place of its own recorded value and no other, so `--exclude` does not lift `--read-only`. */
export function planRepeat(lock: Lock, selection: Selection): PlannedSource[] {
  const choosesAnew = selection.for !== undefined || selection.usedBy !== undefined;
  return lock.sources.map(({ source, selection: recorded }) => {
    const kept = { ...recorded, ...(choosesAnew && { for: undefined, usedBy: undefined }) };
    return { source, selection: keepingChoice({ ...kept, ...tidy(selection) }, recorded) };
  });
}

/** The tools chosen for an intent stand until the intent or a flag beside it changes. */
function keepingChoice(selection: Selection, recorded: RecordedSelection | undefined): RecordedSelection | undefined {
  const flags = tidy(selection);
  return isDeepStrictEqual(flags, tidy(recorded ?? {})) && recorded?.chosen
    ? { ...flags, chosen: recorded.chosen }
    : flags;
}

/** Only the flags, with sorted keys and no empty ones, since the lock file records them. */
export function tidy(selection: RecordedSelection): Selection | undefined {
  const given = Object.entries(selection).filter(
    ([key, value]) => key !== "chosen" && !isEmptySelection({ [key]: value }),
  );
  return given.length > 0 ? Object.fromEntries(given.sort(([a], [b]) => compareText(a, b))) : undefined;
}
