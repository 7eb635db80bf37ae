import { readText } from "../platform/disk.js";
import { linkModules, toCommonJs, type Linker } from "../typescript/link-modules.js";
import { ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";

/**
 * Links a script and the user's files that it imports into the body of one function, keeping the script's line numbers.
 * An import from the tree gives that server's functions, so a script that runs under Node runs here unchanged.
 * Each function in `leftOut`, named as `server/function`, throws an error that says it is not selected.
 */
export function sandboxProgram(script: string, treeDir: string, leftOut: readonly string[]): string {
  const ids = new Map([[script, 0]]);
  const link: Linker["link"] = (target, specifier, importer) => {
    if (target.kind === "client") return { expression: "({ ToolError })" };
    if (target.kind === "server") return { expression: serverObject(target.server, leftOut) };
    if (target.kind !== "file") {
      const fix = `It has the tools of ${shownPath(treeDir)}, and the script's own code files.`;
      throw new ProjectError(
        "usage",
        `${shownPath(importer)} imports ${specifier}, which the sandbox does not have.`,
        fix,
      );
    }
    if (!ids.has(target.path)) ids.set(target.path, ids.size);
    return { expression: `__load(${ids.get(target.path)})` };
  };
  const read = (path: string): string => toCommonJs(readText(path, "script").replace(/^#!.*/, ""));
  const [main, ...others] = linkModules([script], treeDir, { read, link }).values();
  const modules = JSON.stringify(others.map((body) => `(exports) => {${body}\n}`));
  const load = `(id) => { if (!__loaded[id]) (0, eval)(${modules}[id - 1])((__loaded[id] = {})); return __loaded[id]; }`;
  return `const exports = {}, __loaded = []; globalThis.__load = ${load}; ${main}`;
}

function serverObject(server: string, leftOut: readonly string[]): string {
  const refusals = leftOut
    .filter((name) => name.startsWith(`${server}/`))
    .map((name) => {
      const message = JSON.stringify(`${name} was not called: the selection flags leave it out.`);
      return `${name.slice(server.length + 1)}() { throw new Error(${message}); }, `;
    });
  return `({ ${refusals.join("")}...globalThis.servers[${JSON.stringify(server)}] })`;
}
