import { InputNeeded } from "../../model/elicitation.js";
import { NotCalled } from "../../model/errors.js";
import type { Middleware } from "../client.js";

/** One line of the audit log. It names the arguments and holds no value, since any value might be a secret. */
export interface AuditEntry {
  time: string;
  server: string;
  tool: string;
  arguments: string[];
  outcome: "ok" | "failed" | "invalid" | "refused" | "cancelled" | "asking";
  ms: number;
}

/** Reports each call when it ends, including one that a later middleware refused to send. */
export function audit(write: (entry: AuditEntry) => void): Middleware {
  return async (request, next) => {
    const { server, tool, input, options } = request;
    const start = Date.now();
    let outcome: AuditEntry["outcome"] = "ok";
    try {
      return await next(request);
    } catch (error) {
      if (error instanceof InputNeeded) outcome = "asking";
      else if (options.signal?.aborted) outcome = "cancelled";
      else outcome = error instanceof NotCalled ? error.outcome : "failed";
      throw error;
    } finally {
      const time = new Date(start).toISOString();
      write({ time, server, tool, arguments: Object.keys(input), outcome, ms: Date.now() - start });
    }
  };
}
