import { openSync, writeSync } from "node:fs";
import { messageOf, ProjectError } from "../../model/errors.js";
import type { Observation, Observed } from "../../model/shapes.js";
import { Gateway, type Policy } from "../../runtime/gateway.js";
import { mergeShapes } from "../../schema/learned/observe.js";
import { guardedTools } from "../../select/guarded-tools.js";
import type { SourceContext } from "../../sources/source-reader.js";
import { openCaller } from "../open-caller.js";
import type { ReadServers } from "../read-servers.js";

export interface PolicyOptions {
  /** Globs of the tools that the user must allow, call by call. */
  confirm?: string[];
  /** The file to log to. */
  audit?: string;
  learn?: boolean;
}

export interface OpenGateway {
  gateway: Gateway;
  /** The shapes seen since it was last asked, under `learn`. */
  takeObservations(): Observation[];
}

export function openGateway(
  { all, secrets }: ReadServers,
  options: PolicyOptions,
  context: SourceContext,
): OpenGateway {
  const guarded = guardedTools(all, options.confirm);
  const policy: Policy = {
    needsConfirmation: (server, tool) => guarded.has(`${server.name}/${tool.function}`),
    audit: options.audit === undefined ? undefined : auditTo(options.audit, context),
  };
  const seen = new Map<string, Observation>();
  const learn = ({ server, tool, shape }: Observation): void => {
    const known: Observed = seen.get(`${server}/${tool}`)?.shape ?? {};
    seen.set(`${server}/${tool}`, { server, tool, shape: mergeShapes(known, shape) });
  };
  const gateway = new Gateway(
    all,
    () => {
      const caller = openCaller(all, context, secrets);
      if (options.learn) caller.learnWith(learn);
      return caller;
    },
    policy,
  );
  return { gateway, takeObservations: () => [...seen].map(([key, observation]) => (seen.delete(key), observation)) };
}

function auditTo(path: string, { warn }: SourceContext): Policy["audit"] {
  let file: number;
  try {
    file = openSync(path, "a", 0o600);
  } catch (error) {
    throw new ProjectError(
      "output",
      `Cannot open the audit log: ${messageOf(error)}`,
      "Check its folder and permissions.",
    );
  }
  return (entry) => {
    try {
      writeSync(file, `${JSON.stringify(entry)}\n`);
    } catch (error) {
      // The call has had its effect, so its result must still get through.
      warn(`Cannot write the audit log: ${messageOf(error)}`);
    }
  };
}
