import { AsyncLocalStorage } from "node:async_hooks";
import { ProjectError } from "../../../model/errors.js";
import { resolveLinks } from "../../../platform/disk.js";
import type { CallTool } from "../../call-options.js";
import type { Client } from "../../client.js";

/** Other versions of the runtime read this too, so its fields must keep their names and meanings. */
export interface RunningWorkflow {
  /** The folder of the tree that the workflow belongs to. */
  treeDir: string;
  call: CallTool;
}

const KEY = Symbol.for("mcp-project.running-workflow");
const shared = globalThis as { [KEY]?: AsyncLocalStorage<RunningWorkflow | undefined> };

/** The workflow whose code is running. It is global, because a package may load another copy of this runtime. */
export const runningWorkflow = (shared[KEY] ??= new AsyncLocalStorage<RunningWorkflow | undefined>());

/**
 * Gives the `call` for a tree's own client to use. A workflow can reach that client through a package that Node loaded,
 * and the call must then pass the checks of the workflow's client.
 */
export function callFor(client: Client): CallTool {
  return async (server, tool, input, options) => {
    const running = runningWorkflow.getStore();
    if (!running) return client.call(server, tool, input, options);
    const { tree } = client;
    if (tree.tool(server, tool) && resolveLinks(tree.dir) === resolveLinks(running.treeDir))
      return running.call(server, tool, input, options);
    throw new ProjectError(
      "usage",
      `${server}/${tool} was not called: it belongs to another tree than the running workflow, or to an outdated copy.`,
      "Import it from the workflow's own tree, or build the package that holds the copy again.",
    );
  };
}
