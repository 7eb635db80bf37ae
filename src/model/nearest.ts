import { distance } from "fastest-levenshtein";
import { compareText } from "./json.js";

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The candidates that a mistyped name most likely meant. The part after the last slash counts as a name too. */
export function nearestNames(typed: string, candidates: Iterable<string>, limit = 3): string[] {
  const wanted = plain(typed);
  const gapTo = (name: string): number => {
    const gap = distance(wanted, name) / Math.max(wanted.length, name.length, 1);
    return wanted.length >= 3 && name.includes(wanted) ? gap / 2 : gap;
  };
  const near = [...new Set(candidates)]
    .map((name) => ({ name, gap: Math.min(gapTo(plain(name)), gapTo(plain(name.slice(name.lastIndexOf("/") + 1)))) }))
    .filter(({ gap }) => gap <= 0.5)
    .sort((a, b) => a.gap - b.gap || compareText(a.name, b.name));
  // Names that are much further away than the best match would only distract, so they are dropped.
  return near
    .filter(({ gap }) => gap <= (near[0]?.gap ?? 0) + 0.25)
    .slice(0, limit)
    .map(({ name }) => name);
}

/** A sentence that offers the nearest names, or `otherwise` where none is near. */
export function didYouMean(typed: string, candidates: Iterable<string>, otherwise: string): string {
  const names = nearestNames(typed, candidates);
  return names.length > 0 ? `Did you mean ${names.join(" or ")}?` : otherwise;
}
