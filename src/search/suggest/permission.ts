import type { Verb } from "../rank/asking.js";
import { readingsFor, type Query } from "../rank/query.js";
import type { ToolIndex } from "../rank/tool-index.js";
import { isChanging, isDestroying, isReading } from "../rank/vocabulary.js";
import { stemOf } from "../rank/words.js";

/** Whether a request may be answered with this tool. One that writes must be asked for by the request's own verb. */
export function isAskedFor({ tools }: ToolIndex, tool: number, { concepts, verbs, wants }: Query): boolean {
  const own = tools[tool];
  if (own?.effect !== "write") return true;
  const name = own.terms.split(" ");
  // "Void invoice" has no sign of a verb, except that it is how `void_invoice` is named.
  const typed = concepts.map(({ word }) => stemOf(word));
  if (wants !== "answer" && name.length > 1 && name.every((term, i) => term === typed[i])) return true;
  const meaningsOf = ({ concept, isLiteral }: Verb): string[] =>
    readingsFor(concept, tool).flatMap(({ terms, weight, range, isSpelling }) =>
      isSpelling || (isLiteral && weight < 1 && !range) ? [] : terms,
    );
  // The "list" of `create_list` is a noun, so a request to list does not ask for that tool.
  const asked = new Set(verbs.flatMap(meaningsOf).filter((term) => !isReading(term) || !name.some(isChanging)));
  // In "comment on an issue" the verb is also a word of `delete_comment`, which it does not ask for.
  const destroying = name.filter(isDestroying);
  if (destroying.length > 0) return destroying.some((term) => asked.has(term));
  if ([...name, own.opening].some((term) => asked.has(term))) return true;
  // A tool such as `issue_write` has its verbs only in its description, and `next_track` may have none at all.
  return verbs.some(
    ({ concept: { word, scores }, isLiteral }) =>
      !isLiteral && isChanging(stemOf(word)) && (scores.has(tool) || !name.some(isChanging)),
  );
}
