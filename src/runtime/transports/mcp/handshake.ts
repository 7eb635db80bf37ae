import { Client, type ClientOptions, type ElicitResult } from "@modelcontextprotocol/client";
import { version } from "../../../model/build.js";
import type { HttpTransport, ProtocolEra } from "../../../model/connection.js";
import type { Ask, Question } from "../../../model/elicitation.js";
import { ProjectError } from "../../../model/errors.js";
import { LIMITS } from "../../../model/limits.js";
import type { Endpoint, HttpEndpoint } from "../../../model/endpoint.js";
import type { Channel } from "./channel.js";
import { describe, explain, isRefusal, projectErrorIn, statusOf } from "./errors.js";
import { messageCap } from "./framing.js";
import type { McpSessionOptions } from "./mcp-session.js";
import { LONGEST_TIMER_MS, seconds, unlessAborted, withDeadline } from "../../../platform/deadlines.js";

/** A channel after its handshake. */
export interface Link {
  client: Client;
  channel: Channel;
}

export interface LinkOptions extends McpSessionOptions {
  ask: Ask;
}

/** `probe` asks for the modern era with `server/discover`, and falls back to `initialize` on the same channel. */
type Opening = ProtocolEra | "probe";

const MODERN_VERSION = "2026-07-28";
/** Some older servers ignore a method that they do not know. */
const PROBE_TIMEOUT_MS = 5000;
/** The answers to an opening request that mean "not this transport". */
const WRONG_TRANSPORT = new Set<number | undefined>([400, 404, 405]);

export function openLink(endpoint: Endpoint, options: LinkOptions): Promise<Link> {
  return new Handshake(endpoint, options).run();
}

class Handshake {
  readonly #endpoint: Endpoint;
  readonly #options: LinkOptions;
  readonly #timeoutMs: number;
  #channel: Channel | undefined;

  constructor(endpoint: Endpoint, options: LinkOptions) {
    this.#endpoint = endpoint;
    this.#options = options;
    this.#timeoutMs = options.connectTimeoutMs ?? LIMITS.connectTimeoutMs;
  }

  async run(): Promise<Link> {
    const endpoint = this.#endpoint;
    const expired = (): Error =>
      this.#explain(
        new Error(`no answer within ${seconds(this.#timeoutMs)}`),
        "Check that it is an MCP server and waits for no input. If it is slow to start, raise --connect-timeout SECONDS.",
      );
    try {
      return await withDeadline(this.#timeoutMs, expired, (signal) =>
        endpoint.type === "stdio" ? this.#tryEras(undefined, signal) : this.#tryTransports(endpoint, signal),
      );
    } catch (error) {
      const { forceEra } = this.#options;
      const otherEraMayWork =
        forceEra && (isRefusal(error) || /negotiation failed: the server did not/.test(String(error)));
      throw this.#explain(
        error,
        otherEraMayWork ? `The server may not speak the ${forceEra} protocol. Leave out --protocol.` : undefined,
      );
    }
  }

  async #tryTransports(endpoint: HttpEndpoint, signal: AbortSignal): Promise<Link> {
    const first = this.#options.transport ?? endpoint.transport ?? "http";
    // SSE was retired before the modern era.
    if (this.#options.forceEra === "modern") return this.#tryEras("http", signal);
    try {
      return await this.#tryEras(first, signal);
    } catch (firstError) {
      if (!WRONG_TRANSPORT.has(statusOf(firstError))) throw firstError;
      if (this.#options.forceEra && isRefusal(firstError)) throw firstError;
      try {
        return await this.#tryEras(first === "http" ? "sse" : "http", signal);
      } catch (secondError) {
        const [http, sse] = (first === "http" ? [firstError, secondError] : [secondError, firstError]).map((error) =>
          describe(error, endpoint.secrets),
        );
        const { code, mend } = this.#explain(secondError);
        const reason = `${this.#options.name}: cannot connect to ${endpoint.label}.\n  Streamable HTTP: ${http}\n  SSE: ${sse}`;
        throw new ProjectError(code, reason, mend);
      }
    }
  }

  async #tryEras(transport: HttpTransport | undefined, signal: AbortSignal): Promise<Link> {
    const { era, forceEra } = this.#options;
    if (forceEra || transport === "sse") return this.#attempt(forceEra ?? "legacy", transport, signal);

    // On stdio a probe kills or stalls some older servers, so it comes first only where it has worked before.
    if (era === "modern" || (era === undefined && transport === "http")) {
      try {
        return await this.#attempt("probe", transport, signal);
      } catch (error) {
        const status = statusOf(error);
        const refusedBothEras = status !== undefined && status < 500 && !isRefusal(error);
        if (refusedBothEras || status === 401 || status === 403 || projectErrorIn(error)) throw error;
      }
    }
    try {
      return await this.#attempt("legacy", transport, signal);
    } catch (error) {
      const status = statusOf(error);
      if (status === undefined ? !isRefusal(error) : !WRONG_TRANSPORT.has(status)) throw error;
      return this.#attempt("modern", transport, signal).catch(() => Promise.reject(error));
    }
  }

  /** A failed attempt is closed before the next starts, so that two processes never compete for a server's lock. */
  async #attempt(opening: Opening, transport: HttpTransport | undefined, signal: AbortSignal): Promise<Link> {
    signal.throwIfAborted();
    const channel = (this.#channel = await this.#openChannel(transport ?? "http"));
    const client = new Client({ name: "mcp-project", version }, clientOptions(opening, this.#options));
    const { elicitModes, ask } = this.#options;
    if (elicitModes?.length)
      client.setRequestHandler("elicitation/create", ({ params }) => ask(params as Question) as Promise<ElicitResult>);
    try {
      await unlessAborted(client.connect(channel.wire, { timeout: LONGEST_TIMER_MS }), signal);
      return { client, channel };
    } catch (error) {
      await channel.close();
      throw error;
    }
  }

  async #openChannel(transport: HttpTransport): Promise<Channel> {
    const endpoint = this.#endpoint;
    const { name, takeStarted } = this.#options;
    const maxMessageBytes = messageCap(this.#options.maxMessageBytes, process.env);
    return endpoint.type === "stdio"
      ? (await import("./stdio.js")).stdioChannel(endpoint, { name, maxMessageBytes, takeStarted })
      : (await import("./http.js")).httpChannel(endpoint, transport, {
          name,
          maxMessageBytes,
          env: this.#options.env,
        });
  }

  #explain(error: unknown, mend?: string): ProjectError {
    const opening = `${this.#options.name}: cannot connect to`;
    const output = this.#channel?.output();
    return (
      projectErrorIn(error) ?? explain(error, { opening, code: "unreachable", endpoint: this.#endpoint, output, mend })
    );
  }
}

function clientOptions(opening: Opening, { onToolsChanged, elicitModes = [] }: McpSessionOptions): ClientOptions {
  const negotiations = {
    legacy: { mode: "legacy" },
    modern: { mode: { pin: MODERN_VERSION } },
    probe: { mode: "auto", probe: { timeoutMs: PROBE_TIMEOUT_MS } },
  } as const;
  // With no method to call, the SDK logs nothing. Its default would print to our stdout.
  return {
    versionNegotiation: negotiations[opening],
    logger: {},
    ...(elicitModes.length > 0 && {
      capabilities: {
        elicitation: {
          ...(elicitModes.includes("form") && { form: { applyDefaults: true } }),
          ...(elicitModes.includes("url") && { url: {} }),
        },
      },
    }),
    ...(onToolsChanged && { listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } } }),
  };
}
