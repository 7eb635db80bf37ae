// Reads which exports of other modules a file can reach. Where it cannot tell, the answer is all of them.
import { tokenTexts } from "./link-modules.js";

/**
 * The names by which code goes into a module: `["github", "getIssue"]` for `github.getIssue` after
 * `import { github }`. Anything below the last name may be used, so an empty path means the whole module.
 */
export type NamePath = readonly string[];

/** Ends a path whose last name has to exist, though nothing below it is used. */
export const NOTHING = "";

export interface ModuleUses {
  /** What the file's own code uses, by specifier. Every specifier in the file is a key. */
  uses: Map<string, NamePath[]>;
  /** `export * from` has neither name, and `export * as name from` has no `imported`. */
  reexports: { specifier: string; exported?: string; imported?: string }[];
  /** The file holds nothing but re-exports, so loading it twice does no harm. */
  isBarrel: boolean;
  /** The file may load or read a module in a way that its text does not show. */
  isDynamic: boolean;
}

interface Statement {
  keyword: string;
  specifier: string;
  /** `theirs` is undefined for `*`, and `ours` for a `*` with no `as`. */
  names: { theirs?: string; ours?: string }[];
  first: number;
  last: number;
}

const STRING = /^["']/;
const NAME = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const DOT = /^\??\.$/;
const CLAUSE_ITEM = /^(?:type )??([^\s"']+)(?: as ([^\s"']+))?$/;
const DYNAMIC = /(?:^| )(?:require|createRequire|eval|import \. meta \. resolve|import \((?! "" [),])) /;
const JSDOC_IMPORT = /(?:@import\b[^"']*|\bimport\()["']([^"'\n]+)/g;

/** Throws if the code does not parse, or has a form of import that is not known here. */
export function moduleUses(code: string, path: string): ModuleUses {
  const tokens = tokenTexts(code, path.endsWith("x"));
  const statements = tokens.flatMap((_, at) => statementEndingAt(tokens, at) ?? []);
  const body = [...tokens];
  for (const { first, last } of statements) body.fill(";", first, last + 1);

  const uses = new Map<string, NamePath[]>();
  const use = (specifier: string, paths: NamePath[]): void =>
    void uses.set(specifier, [...(uses.get(specifier) ?? []), ...paths]);
  const reexports: ModuleUses["reexports"] = [];
  for (const { keyword, specifier, names } of statements) {
    use(specifier, []);
    for (const { theirs, ours } of names) {
      const start = theirs === undefined ? [] : [theirs];
      use(specifier, [[...start, NOTHING]]);
      if (keyword === "export") reexports.push({ specifier, exported: ours, imported: theirs });
      else for (const members of membersUsed(body, ours)) use(specifier, [[...start, ...members]]);
    }
  }
  for (const [at, token] of body.entries()) {
    if (!STRING.test(token)) continue;
    const before = `${body[at - 2]} ${body[at - 1]}`;
    if (/^(import|require) \($|^declare module$/.test(before)) use(token.slice(1, -1), [[]]);
    else if (body[at - 1] === "import") use(token.slice(1, -1), []);
  }
  if (/\.[cm]?jsx?$/.test(path)) for (const [, specifier = ""] of code.matchAll(JSDOC_IMPORT)) use(specifier, [[]]);

  return {
    uses,
    reexports,
    isBarrel: statements.every(({ keyword }) => keyword === "export") && body.every((token) => /^;?$/.test(token)),
    isDynamic: /\.c[jt]s$/.test(path) || DYNAMIC.test(body.map((one) => (STRING.test(one) ? '""' : one)).join(" ")),
  };
}

/** Reads `import … from "…"` or `export … from "…"` backwards from its specifier. */
function statementEndingAt(tokens: readonly string[], last: number): Statement | undefined {
  const specifier = tokens[last] ?? "";
  if (!STRING.test(specifier) || tokens[last - 1] !== "from") return undefined;
  const brace = tokens[last - 2] === "}" ? tokens.lastIndexOf("{", last) : undefined;
  let first = brace ?? last - 2;
  while (first > 0 && tokens[first] !== "import" && tokens[first] !== "export") first--;

  const itemsIn = (start: number, end: number): Statement["names"] => {
    const items = tokens.slice(start, end).join(" ").split(/ ?, ?/).filter(Boolean);
    return items.map((item) => {
      const [, theirs, ours] = CLAUSE_ITEM.exec(item) ?? [];
      if (theirs === undefined) throw new SyntaxError(`Unknown form of import: ${item}`);
      return theirs === "*" ? { ours } : { theirs, ours: ours ?? theirs };
    });
  };
  const start = tokens[first + 1] === "type" && !/^(,|from)$/.test(tokens[first + 2] ?? "") ? first + 2 : first + 1;
  const outside = itemsIn(start, brace ?? last - 1).map(({ theirs, ours }) => ({ theirs: theirs && "default", ours }));
  const inside = brace === undefined ? [] : itemsIn(brace + 1, last - 2);
  return {
    keyword: tokens[first] ?? "",
    specifier: specifier.slice(1, -1),
    names: [...outside, ...inside],
    first,
    last,
  };
}

/** Scopes are ignored: another variable of the same name can only add to the answer. */
function membersUsed(tokens: readonly string[], variable: string | undefined): NamePath[] {
  return tokens.flatMap((token, at) => {
    if (token !== variable || DOT.test(tokens[at - 1] ?? "")) return [];
    const path: string[] = [];
    let next = at + 1;
    for (; DOT.test(tokens[next] ?? "") && NAME.test(tokens[next + 1] ?? ""); next += 2)
      path.push(tokens[next + 1] ?? "");
    const keys = /^;?$/.test(tokens[next] ?? "") ? keysTakenBefore(tokens, at) : undefined;
    return keys?.map((key) => [...path, key]) ?? [path];
  });
}

/** Gives `a` and `b` where `const { a, b: c } =` comes before the token. */
function keysTakenBefore(tokens: readonly string[], at: number): string[] | undefined {
  if (tokens[at - 1] !== "=" || tokens[at - 2] !== "}") return undefined;
  const brace = tokens.lastIndexOf("{", at);
  const items = tokens.slice(brace + 1, at - 2).join("");
  if (!/^(const|let|var)$/.test(tokens[brace - 1] ?? "") || !/^[\w$,:]*$/.test(items)) return undefined;
  return items.split(",").map((item) => item.replace(/:.*/, ""));
}
