import { messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Server } from "../../model/server.js";
import { oneLine, shorten } from "../../model/text.js";
import { admitsEmptyObject } from "../../schema/types/arguments.js";
import { normaliseServer } from "../../schema/types/normalise.js";
import type { SourceContext } from "../../sources/source-reader.js";
import { openClient } from "../open-client.js";
import { recordShapes } from "./record-shapes.js";

export interface ProbeOptions {
  secrets: Record<string, string>;
  /** Told of each call before it is made, since a read-only hint can lie. */
  announce(tool: string): void;
}

/** Calls each tool that is marked read-only, needs no argument and declares no output. Gives those whose type changed. */
export async function probeTools(
  servers: readonly Server[],
  context: SourceContext,
  { secrets, announce }: ProbeOptions,
): Promise<string[]> {
  const { client, takeObservations } = await openClient({ all: [...servers], secrets }, { learn: true }, context);
  try {
    for (const server of servers) {
      const tools = server.tools.filter(({ hints, output }) => hints?.readOnly && output === undefined);
      for (const { tool, input } of normaliseServer({ ...server, tools }, () => {})) {
        if (!admitsEmptyObject(input.shape)) continue;
        announce(`${server.name}/${tool.name}`);
        await client.call(server.name, tool.name, {}, { timeoutMs: LIMITS.probeTimeoutMs }).catch((error: unknown) => {
          context.warn(`The probe learned nothing: ${shorten(oneLine(messageOf(error)), 300)}`);
        });
      }
    }
  } finally {
    await client.close();
  }
  return recordShapes(context.treeDir, takeObservations(), context.warn);
}
