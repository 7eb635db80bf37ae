import { signatureOf } from "../emit/code/signature.js";
import { ProjectError } from "../model/errors.js";
import type { ExecuteResult } from "../model/executor.js";
import { isJsonObject } from "../model/json.js";
import type { FoundTool, Server } from "../model/server.js";
import { shorten } from "../model/text.js";
import type { RequestOptions } from "../runtime/call-options.js";
import type { Client } from "../runtime/client.js";
import { jsonSafe } from "../runtime/transports/http/json-safe.js";
import { SandboxExecutor, type ExecuteOptions } from "./engine/executor.js";
import { unlistedKey } from "../schema/for-hosts.js";
import { selfContained } from "../schema/prune.js";
import { qualifiedNames } from "../search/filter.js";
import { didYouMean } from "../model/nearest.js";
import type { SandboxLimits } from "./engine/protocol.js";
import { Toolbox } from "./toolbox.js";
import { TypeCheck } from "./check/type-check.js";

export interface CallRecord extends FoundTool {
  input: unknown;
  state: "completed" | "failed" | "in flight";
  /** Kept for the last call of each tool alone. */
  value?: unknown;
}

export interface ScriptOutcome extends ExecuteResult {
  calls: CallRecord[];
}

const ERRORS_SHOWN = 8;
const SIGNATURES_SHOWN = 4;

/** Checks an agent's script and runs it in the sandbox, where each tool is a call through the client. */
export class ScriptRunner {
  readonly typeCheck = new TypeCheck();
  readonly toolbox: Toolbox;
  readonly #client: Client;
  readonly #sandbox: SandboxExecutor;

  /** A script may call the tools of `servers`. `all` are the same servers before selection. */
  constructor(servers: Server[], all: Server[], client: Client, limits?: Partial<SandboxLimits>) {
    this.toolbox = new Toolbox(servers, all);
    this.#client = client;
    this.#sandbox = new SandboxExecutor(limits);
  }

  /** Throws what is wrong, with the signatures that would fix it. `leftOut` are tools that the reader may be told of. */
  async check(code: string, leftOut: readonly string[] = []): Promise<void> {
    const named = this.#namedIn(code);
    const { servers } = this.toolbox;
    const problems = (await this.typeCheck.errorsOf(code, servers, named, await this.toolbox.filesOf(named))).slice(
      0,
      ERRORS_SHOWN,
    );
    if (problems.length === 0) return;
    const lines = problems.map(({ line, message }) => {
      const [, missing, owner = ""] =
        /^Property '(.+?)' does not exist on type '(\{\}|\{ [^:]+: (?:<.*?>)?\(input.*)/.exec(message) ?? [];
      const unselected = leftOut.find((name) => name.endsWith(`/${missing}`));
      if (unselected) return `line ${line}: The selection flags leave out ${unselected}.`;
      const isTool =
        missing !== undefined &&
        (owner !== "{}" || new RegExp(`servers\\b[^(]*\\.${missing.replaceAll("$", "\\$")}\\(`).test(code));
      return `line ${line}: ${isTool ? `That server has no tool ${missing}. ${didYouMean(missing, qualifiedNames(servers), "Use search.")}` : shorten(message, 500)}`;
    });
    // The call that a error is in starts on its line or before.
    const upToFault = code
      .split("\n")
      .slice(0, (problems.at(-1)?.line ?? 0) + 1)
      .join("\n");
    const near = named
      .filter(({ tool }) => upToFault.includes(tool.function))
      .sort((a, b) => upToFault.lastIndexOf(b.tool.function) - upToFault.lastIndexOf(a.tool.function));
    const signatures = near.slice(0, SIGNATURES_SHOWN).map((found) => callSignature(found, 600));
    if (near.some(({ tool }) => tool.outputFrom === "observed"))
      signatures.push('An observed type has only the keys seen so far. Read any other as result["key"].');
    throw new ProjectError(
      "type-check",
      ["The script has type errors, so nothing was run.", ...lines].join("\n"),
      signatures.join("\n") || undefined,
    );
  }

  async run(code: string, context: RequestOptions, onLog?: ExecuteOptions["onLog"]): Promise<ScriptOutcome> {
    const calls: CallRecord[] = [];
    const over = new AbortController();
    let questions = 0;
    const { onElicit, elicitModes, caller } = context;
    const relay: RequestOptions = {
      signal: over.signal,
      caller,
      elicitModes,
      onElicit: onElicit && ((question) => (questions++, onElicit(question).finally(() => questions--))),
    };
    const call = async ({ server, tool }: FoundTool, input: unknown = {}): Promise<unknown> => {
      if (!isJsonObject(input)) throw new ProjectError("usage", `${server.name}/${tool.function} takes one object.`);
      const record: CallRecord = { server, tool, input, state: "in flight" };
      const stray = unlistedKey(selfContained(tool.input, server.definitions), input);
      // The compiler sees a misspelt key only in a literal that stands in the call.
      if (stray !== undefined)
        throw new ProjectError(
          "usage",
          `There is no argument ${JSON.stringify(stray)}, so this was not called:`,
          callSignature({ server, tool }, 600),
        );
      calls.push(record);
      context.onProgress?.({ progress: calls.length, message: `${server.name}/${tool.function}` });
      // A signal of its own, since hundreds of listeners on one would draw a warning.
      const signal = AbortSignal.any([over.signal]);
      try {
        const value = await this.#client.call(server.name, tool.name, input, { ...relay, signal });
        for (const earlier of calls) if (earlier.tool === tool) delete earlier.value;
        Object.assign(record, { state: "completed", value });
        return value === undefined ? value : await jsonSafe(value);
      } catch (error) {
        if (!over.signal.aborted) record.state = "failed";
        throw error;
      }
    };
    const fns = this.toolbox.servers.flatMap((server) =>
      server.tools.map(
        (tool) => [`${server.name}/${tool.function}`, (input: unknown) => call({ server, tool }, input)] as const,
      ),
    );
    const outcome = await this.#sandbox.execute(code, Object.fromEntries(fns), {
      signal: context.signal,
      onLog,
      isPaused: () => questions > 0,
    });
    over.abort(new Error("The script has ended."));
    return { ...outcome, calls };
  }

  #namedIn(code: string): FoundTool[] {
    const words = new Set(code.match(/[\p{ID_Continue}$]+/gu));
    return this.toolbox.servers.flatMap((server) =>
      server.tools.flatMap((tool) => (words.has(tool.function) ? { server, tool } : [])),
    );
  }
}

export function callSignature({ server, tool }: FoundTool, maxLength?: number): string {
  return `servers[${JSON.stringify(server.name)}].${signatureOf(tool, server, maxLength)}`;
}
