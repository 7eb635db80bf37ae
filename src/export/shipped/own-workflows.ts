import { AsyncLocalStorage } from "node:async_hooks";
import type { CallOptions, CallTool } from "../../runtime/call-options.js";
import type { Transport, TransportContext } from "../../runtime/transports/transport.js";
import { runWorkflow } from "../../runtime/transports/workflow/run-workflow.js";

const running = new AsyncLocalStorage<CallTool>();

/** What the typed functions call. It belongs to the workflow that is running. */
export async function call<T = unknown>(
  server: string,
  tool: string,
  input?: unknown,
  options?: CallOptions,
): Promise<T> {
  const own = running.getStore();
  if (!own) throw new Error(`${server}/${tool} can be called only while a workflow runs.`);
  return (await own(server, tool, input, options)) as T;
}

/** A transport to workflows that are compiled in, by `server/name`. */
export function workflowTransport(
  functions: Record<string, (input: never) => unknown>,
): (connection: unknown, context: TransportContext) => Transport {
  return (_, context) => ({
    call: ({ tool, input, options }) =>
      runWorkflow(
        tool,
        (own) => running.run(own, () => functions[`${context.server}/${tool}`]?.(input as never)),
        context,
        options,
      ),
    close: async () => {},
  });
}
