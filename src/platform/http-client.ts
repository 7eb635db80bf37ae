// Every HTTP request is opened here. Node's `fetch` will not do: it gives up after 300 s of silence, keeps the process
// alive while a stream is open, and refuses some ports and a body on GET.
import { request as requestHttp, type ClientRequest, type IncomingMessage } from "node:http";
import { request as requestHttps } from "node:https";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { systemCodeOf } from "../model/errors.js";
import { REDIRECT_STATUSES } from "../model/http.js";
import { seconds, startTimer } from "./deadlines.js";
import { decompressed, readAtMost, type Chunks } from "./http-stream.js";

export interface HttpRequest {
  method: string;
  url: string;
  /** The names are in lower case. */
  headers: Record<string, string>;
  /** A Blob can be sent again, and a large file need not be held in memory. */
  body?: Blob | string | undefined;
}

export interface RequestOptions {
  signal?: AbortSignal | null | undefined;
  connectTimeoutMs?: number;
  /** Called whenever bytes are sent or received. */
  onActivity?: () => void;
}

/** The caller must read the body or cancel it. Both ways of reading decompress it. */
export interface StreamedResponse {
  status: number;
  statusText: string;
  /** The names are in lower case. */
  headers: Record<string, string>;
  stream(): Chunks;
  /** Returns undefined if the body is larger than `maxBytes`, before or after decompression. */
  read(maxBytes: number): Promise<Buffer | undefined>;
  cancel(): void;
}

/** The time to connect for a request that has no setting for it, such as a download or a login. */
export const SHORT_CONNECT_TIMEOUT_MS = 10_000;
const IDEMPOTENT_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE", "QUERY"]);
const BODILESS_STATUSES = new Set([204, 205, 304]);
const LONG_PAUSE_MS = 1000;
const connectErrors = new WeakSet<Error>();
let lastSent = performance.now();

/**
 * Sends one request, and resolves when the response's headers arrive. It follows no redirect.
 * No socket keeps the process alive, so the caller must do that with a timer, such as that of `withDeadline`.
 */
export async function openRequest(request: HttpRequest, options: RequestOptions): Promise<StreamedResponse> {
  const { signal, onActivity } = options;
  // After long synchronous work, such as `execSync`, Node needs two turns to notice that a pooled socket has closed.
  if (performance.now() - lastSent > LONG_PAUSE_MS) for (let turn = 0; turn < 2; turn++) await sleep(1);
  lastSent = performance.now();
  signal?.throwIfAborted();

  const url = new URL(request.url);
  const open = url.protocol === "https:" ? requestHttps : requestHttp;
  const outgoing = open(url, { method: request.method, headers: headersToSend(request) });
  const wasConnected = watchConnection(outgoing, options.connectTimeoutMs ?? Infinity);
  // Node's own `signal` option would also destroy a socket that has gone back to the pool.
  const abort = (): void => void outgoing.destroy();
  signal?.addEventListener("abort", abort);
  outgoing.on("close", () => signal?.removeEventListener("abort", abort));
  try {
    const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", reject);
      outgoing.on("close", () => reject(new Error("the connection closed")));
      if (request.body instanceof Blob) pipeline(reported(request.body.stream(), onActivity), outgoing).catch(reject);
      else outgoing.end(request.body);
    });
    onActivity?.();
    return responseOf(incoming, outgoing, options);
  } catch (error) {
    outgoing.destroy();
    signal?.throwIfAborted();
    // The server may close an idle connection just as it is taken from the pool.
    const wasStale = outgoing.reusedSocket && systemCodeOf(error) === "ECONNRESET";
    if (wasStale && isRepeatable(request)) return openRequest(request, options);
    if (!wasConnected() && error instanceof Error) connectErrors.add(error);
    throw error;
  }
}

export function isRepeatable({ method, headers }: HttpRequest): boolean {
  return IDEMPOTENT_METHODS.has(method) || Boolean(headers["idempotency-key"]);
}

/** Whether `openRequest` threw this before it had a connection, so that the server cannot have seen the request. */
export function isConnectError(error: unknown): boolean {
  return error instanceof Error && connectErrors.has(error);
}

/** The address that a response redirects to, if any. Each caller has its own rule on whether to follow it. */
export function redirectTarget(from: string, response: Pick<StreamedResponse, "status" | "headers">): URL | undefined {
  const { location } = response.headers;
  if (!REDIRECT_STATUSES.has(response.status) || location === undefined) return undefined;
  // Node reads a header as Latin-1, but servers write this one in UTF-8.
  const target = URL.parse(Buffer.from(location, "latin1").toString(), from);
  if (target) target.username = target.password = "";
  return target ?? undefined;
}

/** Converts the arguments of `fetch`. The MCP SDK's bodies are all strings or URLSearchParams. */
export function fromFetchArguments(url: string | URL, { method = "GET", headers, body }: RequestInit): HttpRequest {
  const form = body instanceof URLSearchParams && { "content-type": "application/x-www-form-urlencoded;charset=UTF-8" };
  const given = Object.fromEntries(new Headers(headers));
  return { method, url: String(url), headers: { ...form, ...given }, body: body?.toString() };
}

export function toFetchResponse(head: StreamedResponse, body?: ConstructorParameters<typeof Response>[0]): Response {
  return new Response(BODILESS_STATUSES.has(head.status) ? null : body, head);
}

function headersToSend({ headers, body }: HttpRequest): Record<string, string> {
  // The caller may not set these two, because a wrong length would let a body pass for a second request.
  const { "content-length": _length, "transfer-encoding": _coding, ...rest } = headers;
  return {
    "user-agent": "mcp-project",
    // A range cut from a compressed body could not be decompressed.
    "accept-encoding": headers.range ? "identity" : "gzip, br",
    ...rest,
    ...(body && { "content-length": String(body instanceof Blob ? body.size : Buffer.byteLength(body)) }),
  };
}

/** Ends the request if it does not connect in time. The returned function tells whether it did connect. */
function watchConnection(outgoing: ClientRequest, timeoutMs: number): () => boolean {
  let isConnected = false;
  outgoing.on("socket", (socket) => {
    socket.unref();
    isConnected = outgoing.reusedSocket;
    if (isConnected) return;
    const giveUp = (): void => void outgoing.destroy(new Error(`no connection within ${seconds(timeoutMs)}`));
    const timer = startTimer(timeoutMs, giveUp).unref();
    outgoing.on("close", () => clearTimeout(timer));
    socket.once(outgoing.protocol === "https:" ? "secureConnect" : "connect", () => {
      isConnected = true;
      clearTimeout(timer);
    });
  });
  return () => isConnected;
}

function responseOf(incoming: IncomingMessage, outgoing: ClientRequest, options: RequestOptions): StreamedResponse {
  const fields = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  const headers = Object.fromEntries(fields) as Record<string, string>;
  const cancel = (): void => void outgoing.destroy();
  async function* stream(maxBytes = Infinity): Chunks {
    try {
      yield* decompressed(reported(incoming, options.onActivity), headers["content-encoding"] ?? "", maxBytes);
    } finally {
      // The reader may have stopped early, or the server may have answered before it read the whole request.
      if (!incoming.readableEnded || !outgoing.writableEnded) cancel();
      options.signal?.throwIfAborted();
    }
  }
  const read = (maxBytes: number): Promise<Buffer | undefined> => readAtMost(stream(maxBytes), maxBytes);
  const { statusCode: status = 500, statusMessage: statusText = "" } = incoming;
  return { status, statusText, headers, stream, read, cancel };
}

async function* reported(chunks: Chunks, onActivity?: () => void): Chunks {
  for await (const chunk of chunks) {
    onActivity?.();
    yield chunk;
  }
}
