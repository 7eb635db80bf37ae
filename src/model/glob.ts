/** `*` is any run of characters, `?` is one, and `{a,b}` is either. Tool names are not paths, so a slash is ordinary. */
export function globToRegExp(glob: string): RegExp {
  return new RegExp(`^${translate(glob)}$`, "su");
}

function translate(glob: string): string {
  return glob.replace(/\{([^{}]*,[^{}]*)\}|\*+|[?\\^$.+()[\]{}|/]/g, (token, choices: string | undefined) => {
    if (choices !== undefined) return `(?:${choices.split(",").map(translate).join("|")})`;
    if (token.startsWith("*")) return ".*";
    return token === "?" ? "." : `\\${token}`;
  });
}
