import { foldCase, functionName, splitWords } from "../../../model/names.js";
import { tally } from "../../../model/tally.js";
import { textOf, type Operation } from "./operations.js";

export interface OperationName {
  name: string;
  label?: string;
}

const ACTIONS = new Set(
  `accept add approve archive cancel check clear close create delete disable download enable export fetch find get import
  invite list login logout move pause refresh register remove rename reset restart restore resume run save search send set
  start stop sync test update upload validate verify`.split(/\s+/),
);
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const isPlaceholder = (segment: string): boolean => /^\{[^{}]*\}$/.test(segment);

/** Gives each operation its wire name, and a label for its function's name if the operationId reads badly. */
export function nameOperations(operations: readonly Operation[]): OperationName[] {
  const ids = operations.map(({ fields }) => textOf(fields.operationId));
  const routes = operations.map(({ method, path }) => `${method} ${path}`);
  // An operation with no usable id is named `METHOD path`, and another operation's id could be that same text.
  const idUses = tally([...ids, ...routes.filter((route, i) => route !== ids[i])]);
  const prefix = sharedSegments(operations);
  const rows = operations.map((operation, i) => {
    const id = idUses.get(ids[i]) === 1 ? ids[i] : undefined;
    const name = id ?? `${operation.method} ${operation.path}`;
    return {
      name,
      choices: labelsFor(operation, id, prefix).map((label) => ({ label, key: foldCase(functionName(label)) })),
    };
  });

  // While function names clash, each clashing operation moves on to its next, longer label.
  for (let moved = true; moved;) {
    const uses = tally(rows.map(({ choices }) => choices[0]?.key));
    const clashing = rows.filter(({ choices }) => choices.length > 1 && uses.get(choices[0]?.key) !== 1);
    for (const { choices } of clashing) choices.shift();
    moved = clashing.length > 0;
  }
  return rows.map(({ name, choices: [choice] }) =>
    choice && choice.label !== name ? { name, label: choice.label } : { name },
  );
}

/** Lists the candidate labels for an operation, from the shortest to the longest. */
function labelsFor({ method, path }: Operation, id: string | undefined, prefix: number): string[] {
  const segments = path.split("/").filter(Boolean);
  const afterPrefix = segments.slice(prefix);
  const own = afterPrefix.slice(
    Math.max(
      0,
      afterPrefix.findIndex((segment) => !/^(api|rest|v\d[\d.]*)$/i.test(segment)),
    ),
  );
  const nouns = own.map((segment) => segment.replace(/\{[^{}]*\}/g, " ")).join(" ");
  const placeholders = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name);
  const by = (names: unknown[]): string => (names.length > 0 ? ` by ${names.join(" and ")}` : "");
  const last = own.at(-1) ?? "";
  const fromPath = [
    ...(namesAction(last, own.length) ? [nouns] : []),
    `${method} ${nouns}${isPlaceholder(last) ? by(placeholders.slice(-1)) : ""}`,
    `${method} ${nouns}${by(placeholders)}`,
    `${method} ${segments.join(" ")}`,
  ];
  if (id === undefined || repeatsPath(id, method, segments)) return fromPath;
  // FastAPI appends the path and the method to the handler's name.
  const suffix = `${path.replace(/\W/g, "_")}_${method.toLowerCase()}`;
  if (!id.endsWith(suffix) || id === suffix) return [id];
  const handler = id.slice(0, -suffix.length);
  return [handler, `${own[0] ?? ""} ${handler}`, `${nouns} ${handler}`, id];
}

/** Whether a segment is already a verb, as in `/chat.sendMessage` or `/jobs/{id}:pause`, so the method adds nothing. */
function namesAction(segment: string, depth: number): boolean {
  if (isPlaceholder(segment)) return false;
  return (
    /[\p{L}}][.:](?!(json|xml|csv|txt|ya?ml|html)$)\p{L}/iu.test(segment) ||
    (depth > 1 && ACTIONS.has(splitWords(segment)[0]?.toLowerCase() ?? ""))
  );
}

/** Whether an id was generated from the path. The path may have changed since, so a close match is enough. */
function repeatsPath(id: string, method: string, segments: readonly string[]): boolean {
  const [whole, fixed] = [segments, segments.filter((segment) => !isPlaceholder(segment))].map((some) =>
    letters(some.join("")),
  );
  const rest = letters(id).replace(new RegExp(`^${letters(method)}|${letters(method)}$`), "");
  const holdsVersion = /^(get|put|post|delete|patch)?[-_/]+api[-_/]+(v\d|apps)/i.test(id);
  return holdsVersion || ((rest === whole || rest === fixed) && /(^|[^a-z])(api|v\d+)([^a-z]|$)|[/{]/i.test(id));
}

/** Counts the leading segments that all paths share, while leaving each path at least one fixed segment. */
function sharedSegments(operations: readonly Operation[]): number {
  const paths = operations.map(({ path }) => path.split("/").filter(Boolean));
  const isShared = (i: number): boolean =>
    paths.every(
      (segments) => segments[i] === paths[0]?.[i] && segments.slice(i + 1).some((segment) => !isPlaceholder(segment)),
    );
  let count = 0;
  while (paths.length > 3 && isShared(count)) count++;
  return count;
}
