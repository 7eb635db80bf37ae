const UNKNOWN_OR_TEXT =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\*[^]*?\*\/|\/\/.*|(?<![\w$])unknown(?![\w$]|\??:|[(<])/g;

/** Generated code in which a script may read into whatever is still unknown, or was only ever null. It is only ever held in memory. */
export function loosenUnknown(generated: string): string {
  return generated
    .replace(UNKNOWN_OR_TEXT, (token) => (token === "unknown" ? "any" : token))
    .replace(/: null;$/gm, ": any;");
}
