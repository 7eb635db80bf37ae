import type { JSONRPCMessage, RequestId, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import { objectOr, type Json, type JsonObject } from "../../../model/json.js";
import { waitAtMost } from "../../../platform/deadlines.js";

const CANCELLATION_GRACE_MS = 1000;
const WHOLE_RESULT = "mcp-project/whole";

/** Stand-ins that pass the SDK's checks in both eras. */
const STAND_INS = new Map<string, JsonObject>([
  ["tools/list", { resultType: "complete", tools: [], ttlMs: 0, cacheScope: "private" }],
  ["tools/call", { resultType: "complete", content: [] }],
]);

/** The connection or one response stream ended while an answer was due. */
export class ConnectionLost extends Error {}

interface Pending {
  method: string;
  stream: AbortController | undefined;
  settle(error?: unknown): void;
}

/**
 * Sits between the SDK's client and a transport. The client refuses a whole tool list over one odd tool and a whole
 * result over one unknown block, so both pass it inside a stand-in. It also waits on after a response stream has
 * ended, so a send stays pending here until its answer comes, and rejects when none can.
 */
export class Wire implements Transport {
  onclose: Transport["onclose"];
  onmessage: Transport["onmessage"];
  readonly hasPerRequestStream: boolean;
  readonly #inner: Transport;
  readonly #pending = new Map<RequestId, Pending>();
  #closed = false;

  constructor(inner: Transport) {
    this.#inner = inner;
    this.hasPerRequestStream = inner.hasPerRequestStream === true;
    Object.assign(inner, {
      onmessage: (message: JSONRPCMessage) => this.#receive(message),
      onclose: () => this.lose(new ConnectionLost("the connection was closed")),
    });
  }

  get closed(): boolean {
    return this.#closed;
  }

  get sessionId(): string | undefined {
    return this.#inner.sessionId;
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version);
  }

  start(): Promise<void> {
    return this.#inner.start();
  }

  close(): Promise<void> {
    this.lose(new ConnectionLost("the connection was closed"));
    return this.#inner.close();
  }

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!("method" in message)) return this.#inner.send(message, options);
    if (!("id" in message)) {
      const sent = this.#inner.send(message, options);
      if (message.method === "notifications/cancelled") {
        // Without the wait, a script that aborts and ends would be gone before the server is told.
        void waitAtMost(CANCELLATION_GRACE_MS, sent).then(() => this.fail(message.params?.requestId as RequestId));
      }
      return sent;
    }
    const { id, method } = message;
    return new Promise((resolve, reject) => {
      const stream = this.hasPerRequestStream ? new AbortController() : undefined;
      this.#pending.set(id, { method, stream, settle: (error) => (error === undefined ? resolve() : reject(error)) });
      // In the modern era, closing the response stream is how a request is cancelled.
      options?.requestSignal?.addEventListener("abort", () => this.fail(id));
      const onRequestStreamEnd = (): void => {
        if (this.#pending.has(id)) this.fail(id, new ConnectionLost("the server ended its response without a result"));
      };
      this.#inner
        .send(message, stream ? { ...options, requestSignal: stream.signal, onRequestStreamEnd } : options)
        .catch((error: unknown) => this.fail(id, error));
    });
  }

  /** Gives up on one request, if it is still open. */
  fail(id: RequestId, error?: unknown): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.settle(error);
    pending?.stream?.abort();
  }

  failAll(error: Error): void {
    for (const id of this.#pending.keys()) this.fail(id, error);
  }

  /** The connection is gone for good. */
  lose(error: Error): void {
    if (this.#closed) return;
    this.#closed = true;
    this.failAll(error);
    // Later, so that the requests reject with the cause and not with the SDK's "Connection closed".
    setImmediate(() => this.onclose?.());
  }

  #receive(message: JSONRPCMessage): void {
    if ("method" in message || message.id === undefined) return this.onmessage?.(message);
    const pending = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    pending?.settle();
    if (pending?.method === "initialize" && "result" in message) {
      return this.onmessage?.({ ...message, result: tidyGreeting(message.result) });
    }
    const standIn = pending && STAND_INS.get(pending.method);
    if (!standIn || !("result" in message) || message.result.resultType === "input_required") {
      return this.onmessage?.(message);
    }
    this.onmessage?.({ jsonrpc: "2.0", id: message.id, result: { ...standIn, [WHOLE_RESULT]: message.result } });
  }
}

/** The SDK refuses a server whose answer to `initialize` lacks a version or has a null, though nothing needs either. */
function tidyGreeting({
  protocolVersion,
  capabilities,
  serverInfo,
  instructions,
}: Record<string, unknown>): Record<string, unknown> {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  const { name, title, version } = objectOr(serverInfo);
  const offered = Object.entries(objectOr(capabilities)).filter(([, value]) => value);
  const switches = (value: Json): JsonObject =>
    Object.fromEntries(Object.entries(objectOr(value)).filter(([, setting]) => setting !== null));
  return {
    protocolVersion,
    capabilities: Object.fromEntries(offered.map(([key, value]) => [key, switches(value)])),
    serverInfo: { name: text(name) ?? "", title: text(title), version: text(version) ?? "" },
    instructions: text(instructions),
  };
}

/** The result that a stand-in carries. */
export function wholeResult(standIn: Record<string, unknown>): JsonObject {
  const carried = standIn[WHOLE_RESULT];
  const { resultType: _, ...result } = objectOr(carried);
  return result;
}
