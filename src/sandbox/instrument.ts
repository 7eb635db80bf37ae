import { parse, type AnyNode, type Function as FunctionNode, type Literal } from "acorn";

/** Text to put in place of the code from `start` to `end`. */
type Edit = [start: number, end: number, text: string];

/**
 * Prepares JavaScript for the engine, and keeps its line numbers. Each async function passes its promise to `__track`
 * (see globals/promises.ts), and an integer literal that the language would round is refused.
 */
export function instrument(code: string): string {
  const edits: Edit[] = [];
  const visit = (node: AnyNode, parent?: AnyNode): void => {
    if (node.type === "Literal") refuseRounded(node, code);
    const isAsync = "async" in node && node.async && !node.generator;
    const closing = isAsync ? openWrapper(node, parent, code, edits) : undefined;
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") visit(child, node);
    if (closing) edits.push([node.end, node.end, closing]);
  };
  visit(parse(code, { ecmaVersion: "latest" }));
  let [result, copied] = ["", 0];
  // The sort is stable, so an inner function that ends where its outer one does is closed first.
  for (const [start, end, text] of edits.sort(([a], [b]) => a - b)) {
    result += code.slice(copied, start) + text;
    copied = end;
  }
  return result + code.slice(copied);
}

/**
 * Turns `async function f(a) {…}` into `function f(...args) { return __track((async (a) => {…})(...args)) }`, where
 * the inner arrow function keeps `this`, `super` and `arguments`. It returns the text that closes the wrapper.
 */
function openWrapper(node: FunctionNode, parent: AnyNode | undefined, code: string, edits: Edit[]): string {
  if (node.type === "ArrowFunctionExpression") {
    edits.push([node.start, node.start, "(...__args) => { return __track(("]);
    return ")(...__args)) }";
  }
  const isMethod = parent?.type === "MethodDefinition" || (parent?.type === "Property" && parent.method);
  const head = isMethod && parent.value === node ? parent : node;
  const keyword = nextToken(code, head.start, "async");
  const open = head === node ? nextToken(code, node.id?.end ?? keyword, "(") : node.start;
  const close = nextToken(code, node.params.at(-1)?.end ?? open, ")", node.body.start);
  edits.push(
    // A class field with no semicolon could otherwise run on into a method whose name is in brackets.
    [
      keyword,
      keyword + "async".length,
      parent?.type === "MethodDefinition" && head === parent && !parent.static ? ";" : "",
    ],
    [open, open, "(...__args) { return __track((async "],
    [close, close + 1, ") =>"],
  );
  return ")(...__args)) }";
}

/** Finds a token in a stretch of code that holds only keywords, punctuation and comments. */
function nextToken(code: string, from: number, token: string, to = code.length): number {
  for (const { 0: text, index } of code.slice(from, to).matchAll(/\/\*[^]*?\*\/|\/\/.*|\w+|\S/g))
    if (text === token) return from + index;
  return from;
}

function refuseRounded({ value, raw = "", start }: Literal, code: string): void {
  if (typeof value !== "number" || value <= Number.MAX_SAFE_INTEGER || !/^(0[xob].+|[\d_]+)$/i.test(raw)) return;
  const digits = String(BigInt(raw.replaceAll("_", "")));
  // A round number such as 1000000000000000000 is written back with the same digits.
  if (digits.replace(/0+$/, "") === value.toExponential().replace(/\.|e.*/g, "")) return;
  const line = code.slice(0, start).split("\n").length;
  throw new SyntaxError(
    `${raw} (line ${line}) is too large for a number and would become ${value}, so nothing was run. ` +
      `Write ${digits}n or "${digits}".`,
  );
}
