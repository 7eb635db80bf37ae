import { request as requestHttp, type ClientRequest, type IncomingMessage } from "node:http";
import { request as requestHttps } from "node:https";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { brotliDecompress, inflateRaw, unzip } from "node:zlib";
import { noticeDeadSockets, readAtMost } from "../../../platform/http-stream.js";
import { LONGEST_TIMER_MS } from "../../../platform/deadlines.js";
import { messageOf, ProjectError, systemCodeOf } from "../../../model/errors.js";
import type { HttpRequest, HttpResponse } from "./message.js";
import { withQueryKeys } from "./url.js";

export interface ExchangeLimits {
  signal: AbortSignal;
  connectTimeoutMs: number;
  maxBytes: number;
  /** Told whenever bytes move, in either direction. */
  onActivity?: () => void;
}

const IDEMPOTENT_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE", "QUERY"]);

export function isRepeatable({ method, headers }: HttpRequest): boolean {
  return IDEMPOTENT_METHODS.has(method) || Boolean(headers["idempotency-key"]);
}

/**
 * One request and its response. Node's `fetch` will not do: it gives up after 300 s of silence, and refuses a body on
 * GET and some ports. No socket keeps the process alive, so the caller must, with a timer.
 */
export async function exchange(request: HttpRequest, limits: ExchangeLimits): Promise<HttpResponse> {
  await noticeDeadSockets();
  const { signal } = limits;
  signal.throwIfAborted();

  const url = new URL(withQueryKeys(request.url, request.queryKeys ?? []));
  const open = url.protocol === "https:" ? requestHttps : requestHttp;
  const outgoing = open(url, { method: request.method, headers: wireHeaders(request) });
  const wasConnected = watchConnection(outgoing, url, limits.connectTimeoutMs);
  // Not the `signal` option, which would also destroy a socket that has gone back to the pool.
  const abort = (): void => void outgoing.destroy();
  signal.addEventListener("abort", abort);
  let incoming: IncomingMessage | undefined;
  try {
    incoming = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", reject);
      outgoing.on("close", () => reject(new Error("the connection closed")));
      if (request.body) pipeline(chunksOf(request.body, limits), outgoing).catch(reject);
      else outgoing.end();
    });
    const response = await readResponse(incoming, limits);
    // The server may answer before it has read all of the body.
    if (!outgoing.writableEnded) outgoing.destroy();
    return response;
  } catch (error) {
    outgoing.destroy();
    signal.throwIfAborted();
    if (error instanceof ProjectError) throw error;
    // The server closed an idle connection just as we took it from the pool.
    const wasStale = outgoing.reusedSocket && !incoming && systemCodeOf(error) === "ECONNRESET";
    if (wasStale && isRepeatable(request)) return await exchange(request, limits);
    throw networkFault(error, url.origin, wasConnected());
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

function wireHeaders({ headers, body }: HttpRequest): Record<string, string> {
  // The framing is ours alone: a wrong length would let a body pass for a second request.
  const { "content-length": _length, "transfer-encoding": _coding, ...rest } = headers;
  return {
    "user-agent": "mcp-project",
    // A part of a compressed stream cannot be read.
    "accept-encoding": headers.range ? "identity" : "gzip, br",
    ...rest,
    ...(body && { "content-length": String(body.size) }),
  };
}

function watchConnection(outgoing: ClientRequest, url: URL, timeoutMs: number): () => boolean {
  let isConnected = false;
  outgoing.on("socket", (socket) => {
    socket.unref();
    isConnected = outgoing.reusedSocket;
    if (isConnected) return;
    const giveUp = (): void => void outgoing.destroy(new Error(`no connection within ${timeoutMs / 1000} s`));
    const timer = setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
    outgoing.on("close", () => clearTimeout(timer));
    socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => {
      isConnected = true;
      clearTimeout(timer);
    });
  });
  return () => isConnected;
}

async function* chunksOf(body: Blob, { onActivity }: ExchangeLimits): AsyncGenerator<Uint8Array> {
  for await (const chunk of body.stream()) {
    onActivity?.();
    yield chunk as Uint8Array;
  }
}

async function readResponse(incoming: IncomingMessage, limits: ExchangeLimits): Promise<HttpResponse> {
  const { maxBytes, onActivity } = limits;
  onActivity?.();
  let bytes = await readAtMost(incoming, maxBytes, onActivity);
  if (!bytes) throw tooLarge(maxBytes);
  const fields = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  const headers = Object.fromEntries(fields) as Record<string, string>;
  const codings = bytes.length === 0 ? [] : (headers["content-encoding"]?.toLowerCase().split(",") ?? []);
  for (const coding of codings.reverse()) bytes = await decompress(bytes, coding.trim(), maxBytes);
  return { status: incoming.statusCode ?? 500, headers, bytes };
}

async function decompress(bytes: Buffer, coding: string, maxBytes: number): Promise<Buffer> {
  // Servers put all sorts in this header, such as a charset.
  if (!/^(br|(x-)?gzip|deflate)$/.test(coding)) return bytes;
  // RFC 9110, section 8.4.1.2: some send deflate without its zlib wrapper.
  const isBare = coding === "deflate" && (bytes[0] ?? 0) % 16 !== 8;
  const options = { maxOutputLength: Math.floor(maxBytes) };
  try {
    if (coding === "br") return await promisify(brotliDecompress)(bytes, options);
    return await promisify(isBare ? inflateRaw : unzip)(bytes, options);
  } catch (error) {
    if (systemCodeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new Error(`the response is not valid ${coding}`, { cause: error });
  }
}

function tooLarge(maxBytes: number): ProjectError {
  return new ProjectError(
    "limit",
    `The response is larger than the limit of ${maxBytes} bytes.`,
    "Ask for less, or raise the limit with --max-message-bytes, the setting maxMessageBytes or the variable MCP_PROJECT_MAX_MESSAGE_BYTES.",
  );
}

function networkFault(error: unknown, origin: string, wasConnected: boolean): ProjectError {
  const cause = messageOf(error).trim() || (systemCodeOf(error) ?? "unknown error");
  if (wasConnected) {
    const reason = `No whole answer came from ${origin}: ${cause}. The call may have had its effect.`;
    return new ProjectError("call-failed", reason, "Check whether it did before you repeat it.");
  }
  const mend = /certificate/i.test(cause)
    ? "If you trust its certificate authority, name that file in NODE_EXTRA_CA_CERTS."
    : "Check that the service is running, and its base URL.";
  return new ProjectError("unreachable", `Cannot reach ${origin}: ${cause}.`, mend);
}
