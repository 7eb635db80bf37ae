import type { CallOptions } from "../../runtime/call-options.js";
import type { Transport, TransportContext } from "../../runtime/transports/transport.js";
import { runWorkflow } from "../../runtime/transports/workflow/run-workflow.js";
import { runningWorkflow } from "../../runtime/transports/workflow/running-workflow.js";

/** The typed functions call this, and it passes each call to the client of the workflow that is running. */
export async function call<T = unknown>(
  server: string,
  tool: string,
  input?: unknown,
  options?: CallOptions,
): Promise<T> {
  const own = runningWorkflow.getStore()?.call;
  if (!own) throw new Error(`${server}/${tool} can be called only while a workflow runs.`);
  return (await own(server, tool, input, options)) as T;
}

/** Makes a transport for the workflows that are compiled into the export. `functions` is keyed by `server/name`. */
export function workflowTransport(
  functions: Record<string, (input: never) => unknown>,
): (connection: unknown, context: TransportContext) => Transport {
  return (_, context) => ({
    call({ tool, input, options }) {
      const main = functions[`${context.server}/${tool}`];
      return runWorkflow(tool, () => main?.(input as never), context, options);
    },
    close: async () => {},
  });
}
