import { createRequire } from "node:module";
import { resolve } from "node:path";
import { compileFunction } from "node:vm";
import { readText } from "../../../platform/disk.js";
import { toCommonJs } from "../../../typescript/link-modules.js";
import { importTarget } from "../../../typescript/resolve-import.js";
import type { WorkflowConnection } from "../../../model/connection.js";
import type { CallOptions, CallTool } from "../../call-options.js";
import { bindingOf, type Transport, type TransportContext } from "../transport.js";
import { ToolError } from "../../tool-error.js";
import { runWorkflow } from "./run-workflow.js";

type Exports = Record<string, unknown>;
type Module = (exports: Exports, require: (specifier: string) => unknown) => void;

/**
 * Evaluates a workflow's files again for each call, with the tree's functions bound to that call. It therefore needs
 * neither a TypeScript loader in the process nor a tree on disk.
 */
export function open({ folder }: WorkflowConnection, context: TransportContext): Transport {
  const compiled = new Map<string, Module>();
  const compile = (path: string): Module => {
    const code = toCommonJs(readText(path, "workflow"), path);
    const module = compileFunction(code, ["exports", "require"], { filename: path }) as Module;
    compiled.set(path, module);
    return module;
  };
  const load = (path: string, treeDir: string, call: CallTool, loaded: Map<string, Exports>): Exports => {
    const exports = loaded.get(path) ?? {};
    if (loaded.has(path)) return exports;
    loaded.set(path, exports);
    (compiled.get(path) ?? compile(path))(exports, (specifier) => {
      const target = importTarget(specifier, path, treeDir);
      if (target.kind === "client" || target.kind === "runtime") return { call, ToolError };
      if (target.kind === "file") return load(target.path, treeDir, call, loaded);
      if (target.kind !== "server") return createRequire(path)(specifier);
      const bound = (name: string) => (input?: unknown, options?: CallOptions) =>
        call(target.server, context.describe(name, target.server)?.name ?? name, input, options);
      return new Proxy({}, { get: (_, name) => (name === "__esModule" ? true : bound(String(name))) });
    });
    return exports;
  };
  return {
    call({ tool, input, options }) {
      const binding = bindingOf(context, tool, "workflow");
      const { treeDir } = context.surroundings();
      const work = (call: CallTool): unknown => {
        const main = load(resolve(treeDir, folder, binding.file), treeDir, call, new Map())[binding.export];
        if (typeof main === "function") return main(input);
        throw new Error(`${binding.file} no longer exports ${binding.export}. Generate the tree again.`);
      };
      return runWorkflow(tool, work, context, options);
    },
    close: async () => {},
  };
}
