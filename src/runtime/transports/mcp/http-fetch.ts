import { request as requestHttp, type IncomingMessage } from "node:http";
import { request as requestHttps } from "node:https";
import type { FetchLike } from "@modelcontextprotocol/client";
import { nestsDeeperThan } from "../../../model/json.js";
import { noticeDeadSockets, readAtMost } from "../../../platform/http-stream.js";
import { lineSplitter, mayHoldLongInteger, parseMessage } from "./framing.js";
import { ConnectionLost } from "./sdk-transport.js";

export interface BodyLimit {
  maxBytes: number;
  /** Told of a message that was dropped for its size, with the body of the request that it answers, if any. */
  onOverflow(requestBody: string | undefined): void;
}

const BODILESS_STATUSES = new Set([204, 205, 304]);
/** Well within what `JSON.stringify` can take without running out of stack. */
const WRITABLE_DEPTH = 500;

/**
 * The `fetch` that the SDK's transports are given. Node's own gives up after 300 s of silence and holds the event loop
 * while a stream is open; this one does neither, and caps each message. It follows no redirect: the SDK does that,
 * and only within the origin.
 */
export function cappedFetch(limit: BodyLimit): FetchLike {
  return async (url, init = {}) => {
    await noticeDeadSockets();
    const body = typeof init.body === "string" ? init.body : undefined;
    const incoming = await send(new URL(url), init, body);
    const status = incoming.statusCode ?? 500;
    const headers = new Headers();
    for (const [name, values] of Object.entries(incoming.headersDistinct)) {
      for (const value of values ?? []) headers.append(name, value);
    }
    const head = { status, statusText: incoming.statusMessage, headers };
    const overflow = (): void => limit.onOverflow(body);
    if (status === 200 && /^text\/event-stream/i.test(headers.get("content-type") ?? "")) {
      return new Response(eventStream(incoming, limit.maxBytes, overflow), head);
    }
    const bytes = await readAtMost(incoming, limit.maxBytes);
    if (!bytes) {
      overflow();
      throw new ConnectionLost("the response is too large");
    }
    const text = new TextDecoder().decode(bytes);
    const response = new Response(BODILESS_STATUSES.has(status) ? null : text, head);
    return Object.assign(response, { json: async () => answerIn(text) });
  };
}

function send(url: URL, init: RequestInit, body: string | undefined): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const { method, signal } = init;
    signal?.throwIfAborted();
    const headers = {
      "user-agent": "mcp-project",
      "accept-encoding": "identity",
      ...Object.fromEntries(new Headers(init.headers)),
    };
    const request = (url.protocol === "https:" ? requestHttps : requestHttp)(url, { method, headers }, resolve);
    // Not the `signal` option, which would also destroy a socket that has gone back to the pool.
    const abort = (): void => void request.destroy();
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("socket", (socket) => socket.unref());
    request.on("error", (error) => reject(signal?.aborted ? signal.reason : error));
    request.end(body);
  });
}

/** Passes on whole events only, so that one over the limit can be left out and the stream go on. */
function eventStream(incoming: IncomingMessage, maxBytes: number, overflow: () => void): ReadableStream<Uint8Array> {
  let open = true;
  return new ReadableStream({
    start(controller) {
      let event: string[] = [];
      let size = 0;
      const drop = (): void => {
        if (size !== Infinity) overflow();
        event = [];
        size = Infinity;
      };
      const readLine = (line: string): void => {
        if (line === "" || line === "\r") {
          if (open && event.length > 0) controller.enqueue(Buffer.from(`${event.join("\n")}\n\n`));
          event = [];
          size = 0;
        } else if ((size += Buffer.byteLength(line)) > maxBytes) drop();
        else event.push(mended(line));
      };
      incoming.on("data", lineSplitter(maxBytes, readLine, drop));
      // To the SDK, a stream that broke and one that ended early are the same: it resumes either if it can.
      incoming.on("error", () => {});
      incoming.on("close", () => open && controller.close());
    },
    cancel() {
      open = false;
      incoming.destroy();
    },
  });
}

/** The SDK parses an event's data itself, so what `parseMessage` would mend is mended before it sees the line. */
function mended(line: string): string {
  const suspect = line.startsWith("data:") && (mayHoldLongInteger(line) || /"(error|result)": ?null/.test(line));
  const message = suspect && parseMessage(line.slice("data:".length));
  return message && !nestsDeeperThan(message, WRITABLE_DEPTH) ? `data: ${JSON.stringify(message)}` : line;
}

/** The SDK reads JSON only in reply to a request, and would wait on if the answer were not in it. */
function answerIn(text: string): unknown {
  if (text.trimStart().startsWith("[")) return JSON.parse(text);
  const message = parseMessage(text);
  if (message && "id" in message && !("method" in message)) return message;
  throw new ConnectionLost(`the server's reply is not an answer in JSON-RPC: ${text}`);
}
