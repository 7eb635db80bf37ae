import type { Socket } from "node:net";
import { messageOf, ProjectError, type ErrorCode } from "../../../model/errors.js";
import { parseJson, writeJson } from "../../../model/parse-json.js";
import { lineSplitter } from "../../../platform/lines.js";
import { ToolError, type ToolErrorDetails } from "../../tool-error.js";

/** The functions that one side offers to the other, by name. */
export type Methods = Record<string, ((params: never, request: IncomingRequest) => unknown) | undefined>;

export interface IncomingRequest {
  /** Aborts when the other side cancels the request or goes away. */
  signal: AbortSignal;
  /** Calls one of the callbacks that the other side gave with this request. */
  callback(name: string, params: unknown): Promise<unknown>;
}

type SentError =
  | { reason: string; code: ErrorCode; fix?: string }
  | { words: string; details: ToolErrorDetails }
  | { message: string };

/** One line of JSON. A message with `within` is a callback of that request. */
type Message =
  | { id: number; method: string; params: unknown; within?: number }
  | { cancel: number }
  | { answers: number; result?: unknown; error?: SentError };

interface OutgoingRequest {
  callbacks: Methods;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** One end of the socket between a command and its session. Either end can make requests, many at a time. */
export class Peer {
  readonly #socket: Socket;
  readonly #methods: Methods;
  readonly #outgoing = new Map<number, OutgoingRequest>();
  readonly #incoming = new Map<number, AbortController>();
  #lastId = 0;

  constructor(socket: Socket, methods: Methods = {}) {
    this.#socket = socket;
    this.#methods = methods;
    const receive = (line: string): void => {
      try {
        this.#receive(parseJson(line, BigInt) as Message);
      } catch {
        socket.destroy();
      }
    };
    socket.on(
      "data",
      lineSplitter(Infinity, receive, () => {}),
    );
    // An error is always followed by `close`, which is handled below.
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const controller of this.#incoming.values()) controller.abort(new Error("The command has ended."));
      for (const { reject } of this.#outgoing.values()) reject(sessionEnded());
    });
  }

  get closed(): boolean {
    return this.#socket.destroyed;
  }

  /** The socket keeps the process alive only while an answer is due. */
  request<Result>(
    method: string,
    params: unknown,
    { signal, callbacks = {}, within }: { signal?: AbortSignal; callbacks?: Methods; within?: number } = {},
  ): Promise<Result> {
    const id = ++this.#lastId;
    const cancel = (): void => {
      this.#send({ cancel: id });
      this.#outgoing.get(id)?.reject(signal?.reason);
    };
    return new Promise<Result>((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.closed) throw sessionEnded();
      this.#send({ id, method, params, within });
      this.#outgoing.set(id, { callbacks, resolve, reject });
      this.#socket.ref();
      signal?.addEventListener("abort", cancel);
    }).finally(() => {
      signal?.removeEventListener("abort", cancel);
      this.#outgoing.delete(id);
      if (this.#outgoing.size === 0) this.#socket.unref();
    });
  }

  /** Resolves when the other end has gone. */
  untilClosed(): Promise<void> {
    return new Promise((resolve) => (this.closed ? resolve() : this.#socket.ref().once("close", () => resolve())));
  }

  close(): void {
    this.#socket.destroy();
  }

  #send(message: Message): void {
    const line = `${writeJson(message)}\n`;
    if (!this.closed) this.#socket.write(line);
  }

  #receive(message: Message): void {
    if ("cancel" in message) this.#incoming.get(message.cancel)?.abort(new Error("The call was cancelled."));
    else if ("method" in message) void this.#answer(message);
    else if (message.error) this.#outgoing.get(message.answers)?.reject(restored(message.error));
    else this.#outgoing.get(message.answers)?.resolve(message.result);
  }

  async #answer({ id, method, params, within }: Extract<Message, { method: string }>): Promise<void> {
    const methods = within === undefined ? this.#methods : this.#outgoing.get(within)?.callbacks;
    const controller = new AbortController();
    this.#incoming.set(id, controller);
    const request: IncomingRequest = {
      signal: controller.signal,
      callback: (name, value) =>
        this.request(name, value, { within: id, signal: AbortSignal.any([controller.signal]) }),
    };
    try {
      this.#send({ answers: id, result: await methods?.[method]?.(params as never, request) });
    } catch (error) {
      this.#send({ answers: id, error: sendable(error) });
    } finally {
      this.#incoming.delete(id);
    }
  }
}

function sessionEnded(): ProjectError {
  const reason = "The session ended before it answered. The call may have had its effect.";
  return new ProjectError("call-failed", reason, "Check whether it did before you repeat it.");
}

function sendable(error: unknown): SentError {
  if (error instanceof ProjectError) return { code: error.code, reason: error.reason, fix: error.mend };
  if (!(error instanceof ToolError)) return { message: messageOf(error) };
  const { name: _, ...details } = { ...error };
  return { words: error.message.slice(`${error.server}/${error.tool}: `.length), details };
}

function restored(error: SentError): Error {
  if ("reason" in error) return new ProjectError(error.code, error.reason, error.fix);
  return "words" in error ? new ToolError(error.words, error.details) : new Error(error.message);
}
