import {
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type FetchLike,
  type RequestId,
} from "@modelcontextprotocol/client";
import type { HttpTransport } from "../../../model/connection.js";
import type { HttpEndpoint } from "../../../model/endpoint.js";
import { authorizedFetch } from "../../auth/authorized-fetch.js";
import type { Channel, ChannelOptions } from "./channel.js";
import { messageTooLarge, parseMessage } from "./framing.js";
import { cappedFetch } from "./http-fetch.js";
import { waitAtMost } from "../../../platform/deadlines.js";
import { ConnectionLost, Wire } from "./sdk-transport.js";

const GOODBYE_MS = 1000;

export function httpChannel(
  endpoint: HttpEndpoint,
  transport: HttpTransport,
  { name, maxMessageBytes, env = process.env }: ChannelOptions,
): Channel {
  const [url, headers] = [new URL(endpoint.url), new Headers(endpoint.headers)];
  const capped = cappedFetch({
    maxBytes: maxMessageBytes,
    onOverflow(requestBody) {
      const error = messageTooLarge(name, maxMessageBytes);
      const id = parseMessage(requestBody ?? "")?.id as RequestId | undefined;
      if (id === undefined) wire.failAll(error);
      else wire.fail(id, error);
    },
  });
  const fetch = headers.has("authorization") ? capped : authorizedFetch(capped, endpoint, name, env);
  const inner =
    transport === "sse"
      ? new SSEClientTransport(url, { requestInit: { headers }, fetch: withStatusOfRefusedPost(fetch) })
      : new StreamableHTTPClientTransport(url, {
          requestInit: { headers },
          fetch: withAnswerRequired(fetch),
          reconnectionScheduler,
        });
  const wire = new Wire(inner);

  // An SSE session lives as long as its stream. Left alone, EventSource would dial a new one that nobody initialises.
  const onerror = (error: Error): void => {
    if (!(error instanceof SseError)) return;
    wire.lose(new ConnectionLost("the server ended its event stream"));
    // EventSource sets its timer after this handler, and only a later close clears it.
    queueMicrotask(() => void inner.close());
  };
  Object.assign(inner, { onerror });

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    const hasSession = inner instanceof StreamableHTTPClientTransport && !wire.closed;
    wire.lose(new ConnectionLost("the connection was closed"));
    if (hasSession) await waitAtMost(GOODBYE_MS, inner.terminateSession());
    await wire.close();
  };
  return { wire, transport, output: () => "", close: () => (closed ??= close()) };
}

/** The SSE transport reports a refused POST in prose only. */
function withStatusOfRefusedPost(fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (init?.method !== "POST" || response.status < 400) return response;
    const { status, statusText } = response;
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, statusText, {
      status,
      statusText,
      text: await response.text(),
    });
  };
}

/** "202 Accepted" is for notifications. After a request, the SDK would wait for an answer that has no way to come. */
function withAnswerRequired(fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    const sent = response.status === 202 ? parseMessage(String(init?.body)) : undefined;
    if (sent && "method" in sent && "id" in sent)
      throw new ConnectionLost("the server accepted the request and sent no answer");
    return response;
  };
}

function reconnectionScheduler(reconnect: () => void, delayMs: number): () => void {
  const timer = setTimeout(reconnect, delayMs).unref();
  return () => clearTimeout(timer);
}
