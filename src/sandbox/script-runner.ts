import { signatureOf } from "../emit/code/signature.js";
import { ProjectError } from "../model/errors.js";
import type { ExecuteResult } from "../model/executor.js";
import { isJsonObject } from "../model/json.js";
import { everyTool, type FoundTool, type Server } from "../model/server.js";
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
  /** The result. To save memory, only the latest call of each tool keeps it. */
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

  /** Throws the type errors with the signatures involved. An error may name the unselected tools in `leftOut`. */
  async check(code: string, leftOut: readonly string[] = []): Promise<void> {
    const named = this.#namedIn(code);
    const { servers } = this.toolbox;
    const files = await this.toolbox.filesOf(named);
    const problems = (await this.typeCheck.errorsOf(code, servers, named, files)).slice(0, ERRORS_SHOWN);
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
    // A call starts at or before the line of its error, so the tools named last before it are the likely cause.
    const lastLine = problems.at(-1)?.line ?? 0;
    const upToError = code.split("\n", lastLine + 1).join("\n");
    const near = named
      .filter(({ tool }) => upToError.includes(tool.function))
      .sort((a, b) => upToError.lastIndexOf(b.tool.function) - upToError.lastIndexOf(a.tool.function));
    const signatures = near.slice(0, SIGNATURES_SHOWN).map((found) => callSignature(found, 600));
    if (near.some(({ tool }) => tool.outputFrom === "observed"))
      signatures.push('An observed type has only the keys seen so far. Read any other as result["key"].');
    const message = ["The script has type errors, so nothing was run.", ...lines].join("\n");
    throw new ProjectError("type-check", message, signatures.join("\n") || undefined);
  }

  async run(code: string, context: RequestOptions, onLog?: ExecuteOptions["onLog"]): Promise<ScriptOutcome> {
    const calls: CallRecord[] = [];
    const ended = new AbortController();
    let openQuestions = 0;
    const { onElicit, elicitModes, caller } = context;
    const shared: RequestOptions = {
      signal: ended.signal,
      caller,
      elicitModes,
      onElicit: onElicit && ((question) => (openQuestions++, onElicit(question).finally(() => openQuestions--))),
    };
    const call = async ({ server, tool }: FoundTool, input: unknown = {}): Promise<unknown> => {
      if (!isJsonObject(input)) throw new ProjectError("usage", `${server.name}/${tool.function} takes one object.`);
      const record: CallRecord = { server, tool, input, state: "in flight" };
      const unknownKey = unlistedKey(selfContained(tool.input, server.definitions), input);
      // The compiler catches a misspelt key only in an object literal that is written inside the call.
      if (unknownKey !== undefined) {
        const message = `There is no argument ${JSON.stringify(unknownKey)}, so this was not called:`;
        throw new ProjectError("usage", message, callSignature({ server, tool }, 600));
      }
      calls.push(record);
      context.onProgress?.({ progress: calls.length, message: `${server.name}/${tool.function}` });
      // Each call gets its own signal, because Node warns when one signal has many listeners.
      const signal = AbortSignal.any([ended.signal]);
      try {
        const value = await this.#client.call(server.name, tool.name, input, { ...shared, signal });
        for (const earlier of calls) if (earlier.tool === tool) delete earlier.value;
        Object.assign(record, { state: "completed", value });
        return value === undefined ? value : await jsonSafe(value);
      } catch (error) {
        if (!ended.signal.aborted) record.state = "failed";
        throw error;
      }
    };
    const fns = everyTool(this.toolbox.servers).map(
      (found) => [`${found.server.name}/${found.tool.function}`, (input: unknown) => call(found, input)] as const,
    );
    const outcome = await this.#sandbox.execute(code, Object.fromEntries(fns), {
      signal: context.signal,
      onLog,
      isPaused: () => openQuestions > 0,
    });
    ended.abort(new Error("The script has ended."));
    return { ...outcome, calls };
  }

  #namedIn(code: string): FoundTool[] {
    const words = new Set(code.match(/[\p{ID_Continue}$]+/gu));
    return everyTool(this.toolbox.servers).filter(({ tool }) => words.has(tool.function));
  }
}

export function callSignature({ server, tool }: FoundTool, maxLength?: number): string {
  return `servers[${JSON.stringify(server.name)}].${signatureOf(tool, server, maxLength)}`;
}
