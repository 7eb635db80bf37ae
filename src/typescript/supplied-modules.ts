/** Maps each module that a script may import without installing it to the name of its file in dist/. */
export const SUPPLIED_MODULES: ReadonlyMap<string, string> = new Map([
  ["mcp-project", "index"],
  ["mcp-project/runtime", "runtime"],
]);
