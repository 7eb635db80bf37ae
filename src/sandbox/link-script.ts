import { transform } from "sucrase";
import { readText } from "../platform/disk.js";
import { importTarget } from "../typescript/resolve-import.js";
import { messageOf, ProjectError } from "../model/errors.js";
import { shownPath } from "../model/paths.js";

const REQUIRE = /\brequire\((['"])(.+?)\1\)/g;

/**
 * A script and the user's files that it imports, as one function's body. An import from the tree gives that server's
 * functions, so the script that runs under Node runs here unchanged. The script's own lines stay where they were.
 * The functions of `leftOut`, each `server/function`, say that they are not selected.
 */
export function sandboxProgram(script: string, treeDir: string, leftOut: readonly string[]): string {
  const ids = new Map([[script, 0]]);
  const bodies: string[] = [];
  for (const [path] of ids) {
    const link = (_: string, __: string, specifier: string): string => {
      const target = importTarget(specifier, path, treeDir);
      if (target.kind === "client") return "({ ToolError })";
      if (target.kind === "server") return serverObject(target.server, leftOut);
      const file = target.kind === "file" && target.path;
      if (!file)
        throw new ProjectError(
          "usage",
          `${shownPath(path)} imports ${specifier}, which the sandbox does not have.`,
          `It has the tools of ${shownPath(treeDir)}, and the script's own code files.`,
        );
      if (!ids.has(file)) ids.set(file, ids.size);
      return `__load(${ids.get(file)})`;
    };
    bodies.push(asCommonJs(path).replace(REQUIRE, link));
  }
  const [main, ...others] = bodies;
  const modules = JSON.stringify(others.map((body) => `(exports) => {${body}\n}`));
  const load = `(id) => { if (!__loaded[id]) (0, eval)(${modules}[id - 1])((__loaded[id] = {})); return __loaded[id]; }`;
  return `const exports = {}, __loaded = []; globalThis.__load = ${load}; ${main}`;
}

function serverObject(server: string, leftOut: readonly string[]): string {
  const refusals = leftOut
    .filter((name) => name.startsWith(`${server}/`))
    .map((name) => {
      const words = JSON.stringify(`${name} was not called: the selection flags leave it out.`);
      return `${name.slice(server.length + 1)}() { throw new Error(${words}); }, `;
    });
  return `({ ${refusals.join("")}...globalThis.servers[${JSON.stringify(server)}] })`;
}

function asCommonJs(path: string): string {
  const source = readText(path, "script").replace(/^#!.*/, "");
  try {
    return transform(source, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
  } catch (error) {
    throw new ProjectError("type-check", `${shownPath(path)}: ${messageOf(error)}`, "Mend the script.");
  }
}
