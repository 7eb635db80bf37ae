import { RE2JS } from "re2js";

/** Matches an escape, a POSIX class, a counted repeat or any one character. */
const TOKEN =
  /\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\[pPux]\{[^{}]*\}|\\c[a-zA-Z]|\\.|\[:\w+:\]|\{\d*,\d+\}|&&|./gsu;
/** Matches backreferences, lone surrogates, and the escapes that mean different things in different languages. */
const UNSUPPORTED_ESCAPE = /^\\([1-9CEGHKNQRVXeghk]|u[dD][89a-fA-F]\w\w)$/;
const JAVA_CLASS = /^\\p\{(Alnum|Alpha|ASCII|Blank|Cntrl|Digit|Graph|Lower|Print|Punct|Space|Upper|XDigit)\}$/;
/** RE2's `\s` leaves out some of the spaces that JavaScript's has. */
const SPACES = String.raw`\p{Z}\v\x{FEFF}\s`;
const MOST_REPEATS = 1000;

/**
 * Compiles a server's pattern for an engine that takes linear time, where JavaScript's own can take exponential time.
 * Returns undefined if the engine cannot take it, as with a lookahead or a backreference.
 */
export function compilePattern(pattern: string): ((text: string) => boolean) | undefined {
  const source = inRe2Syntax(pattern);
  if (source === undefined) return undefined;
  try {
    const compiled = RE2JS.compile(source, /\(\?<[=!]/.test(source) ? RE2JS.LOOKBEHINDS : 0);
    return (text) => compiled.test(text);
  } catch {
    return undefined;
  }
}

/** Authors write patterns in the language of their server, so this reads JavaScript, Java, .NET and Python. */
function inRe2Syntax(pattern: string): string | undefined {
  let source = "";
  let classStart: number | undefined;
  let hasInnerBracket = false;
  for (const [token] of pattern.matchAll(TOKEN)) {
    const isInClass = classStart !== undefined;
    // Java and .NET combine classes, as in `[a-z&&[^b]]` and `[a-z-[b]]`, which RE2 would read as plain characters.
    const isCombination = isInClass ? token === "&&" : token === "]" && hasInnerBracket;
    if (isCombination || UNSUPPORTED_ESCAPE.test(token)) return undefined;
    if (token === "[" && isInClass) hasInnerBracket = true;
    else if (token === "[") classStart = source.length;
    else if (token === "]" && isInClass) {
      const opening = source.slice(classStart);
      // In JavaScript `[^]` is any character. Elsewhere it starts a class that leaves out `]`.
      if (opening === "[") return undefined;
      if (opening === "[^") source = String.raw`${source.slice(0, classStart)}[\s\S`;
      classStart = undefined;
    }
    source += translated(token, isInClass);
  }
  return source;
}

function translated(token: string, isInClass: boolean): string {
  const inClass = (members: string): string => (isInClass ? members : `[${members}]`);
  if (token === "\\s") return inClass(SPACES);
  if (token === "\\Z") return "\\z";
  const javaClass = JAVA_CLASS.exec(token)?.[1];
  if (javaClass) return inClass(`[:${javaClass.toLowerCase()}:]`);
  if (/^(\\u[\da-fA-F]{4})+$/.test(token))
    return `\\x{${(JSON.parse(`"${token}"`) as string).codePointAt(0)?.toString(16)}}`;
  const [, least, most] = (!isInClass && /^\{(\d*),(\d+)\}$/.exec(token)) || [];
  if (most) return `{${least || 0},${Number(most) > MOST_REPEATS ? "" : most}}`;
  // RE2 refuses a needless escape of a character outside ASCII.
  if (/^\\[^ -~]/.test(token)) return token.slice(1);
  return token.startsWith("\\") ? RE2JS.translateRegExp(token) : token;
}
