const UNKNOWN_OR_TEXT =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\*[^]*?\*\/|\/\/.*|(?<![\w$])unknown(?![\w$]|\??:|[(<])/g;

/** Turns `unknown` and `null` types in generated code into `any`, for a lenient check. The result is never written. */
export function loosenUnknown(generated: string): string {
  return generated
    .replace(UNKNOWN_OR_TEXT, (token) => (token === "unknown" ? "any" : token))
    .replace(/: null;$/gm, ": any;");
}
