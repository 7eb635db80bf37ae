import { transform } from "sucrase";

const FENCED = /^\s*(`{3,}|~{3,})[\w-]*[ \t]*\r?\n([^]*)\1\s*$/;
/** Keywords that start a statement. Sucrase would accept some of them as names in an expression. */
const STATEMENT =
  /^(?:return|throw|const|let|var|for|while|do|if|else|try|catch|finally|switch|class|enum|type|interface|import(?!\())\b/;
const GAP = String.raw`(?:\s|//.*\n)*`;
/** Each guess at where a statement starts costs a parse, so their number is limited. */
const MAX_GUESSES = 16;

/**
 * Wraps an agent's code, which may be in a Markdown fence, in one async function and keeps its line numbers.
 * The last statement is returned if it is an expression, or declares a function that nothing else calls.
 */
export function asFunction(code: string): string {
  const body = withoutExports((FENCED.exec(code)?.[2] ?? code).replace(/^\uFEFF/, ""));
  const starts = [...body.matchAll(new RegExp(`(?:^|[;}])${GAP}(?=[^\\s;})\\],])`, "g"))].map(
    ({ 0: gap, index }) => index + gap.length,
  );
  // A top-level statement usually starts a line, so those positions are tried first.
  const guesses = new Set([
    ...starts.filter((at) => at === 0 || body[at - 1] === "\n").reverse(),
    ...starts.slice(0, 1),
    ...starts.reverse(),
  ]);
  for (const at of [...guesses].slice(0, MAX_GUESSES)) {
    const [before, last] = [body.slice(0, at), body.slice(at)];
    const declared = /^(?:async )?function\*? ?([\w$]+)/.exec(last)?.[1];
    if (STATEMENT.test(last) || (declared && new Set(before.match(/[\w$]+/g)).has(declared))) continue;
    const bare = last.trimEnd().replace(/;(?:[ \t]*\/\/.*)?(?:\s*\n[ \t]*\/\/.*)*$/, "");
    const expression = [last, bare].find((one) => parses(`(${one}\n)`));
    if (expression !== undefined && parses(before)) return `async () => {${before};return (${expression}\n)}`;
  }
  return `async () => {${body}\n}`;
}

/** Removes `export` keywords. One inside a template or comment stays, since the code before it does not parse. */
function withoutExports(code: string): string {
  let [done, from, guesses] = ["", 0, 0];
  for (const { 0: words, 1: isDefault, index } of code.matchAll(/^export (default )?(?=\w|\()/gm)) {
    if (++guesses > MAX_GUESSES || !parses(done + code.slice(from, index))) continue;
    done += code.slice(from, index) + (isDefault ? "return " : "");
    from = index + words.length;
  }
  return done + code.slice(from);
}

function parses(body: string): boolean {
  try {
    return Boolean(stripTypes(`async () => {${body}\n}`));
  } catch {
    return false;
  }
}

export function stripTypes(code: string): string {
  return transform(code, { transforms: ["typescript"], disableESTransforms: true }).code;
}
