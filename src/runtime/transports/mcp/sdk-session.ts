import type { Tool } from "@modelcontextprotocol/client";
import type { HttpTransport, ProtocolEra } from "../../../model/connection.js";
import { InputNeeded, type Asking } from "../../../model/elicitation.js";
import { ProjectError } from "../../../model/errors.js";
import { isJsonObject, type JsonObject } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";
import type { Endpoint } from "../../../model/endpoint.js";
import { ANY_RESULT } from "./any-result.js";
import { asRpcError, explain, isExpiredSession } from "./errors.js";
import { openLink, type Link, type LinkOptions } from "./handshake.js";
import { hasSoundHeaders } from "./header-arguments.js";
import { askWhoeverWaits, inRounds } from "./questions.js";
import type { McpSession, McpSessionOptions, ToolCallOptions } from "./mcp-session.js";
import { LONGEST_TIMER_MS, seconds, unlessAborted, withCallLimits, withDeadline } from "../../../platform/deadlines.js";
import { listEveryPage } from "./tool-pages.js";
import { ConnectionLost, wholeResult } from "./sdk-transport.js";

const METHOD_NOT_FOUND = -32601;

export async function openSdkSession(endpoint: Endpoint, options: McpSessionOptions): Promise<McpSession> {
  const calls = new Set<Asking>();
  const linking: LinkOptions = { ...options, ask: (question) => askWhoeverWaits(calls, question) };
  return new LinkedSession(endpoint, linking, await openLink(endpoint, linking), calls);
}

class LinkedSession implements McpSession {
  readonly #endpoint: Endpoint;
  readonly #options: LinkOptions;
  readonly #calls: Set<Asking>;
  #link: Link;
  /** How many requests each link has in flight. An expired link is closed when its last one ends. */
  readonly #inFlight = new Map<Link, number>();
  #renewal: Promise<void> | undefined;
  #closed = false;

  constructor(endpoint: Endpoint, options: LinkOptions, link: Link, calls: Set<Asking>) {
    this.#calls = calls;
    this.#endpoint = endpoint;
    this.#options = options;
    this.#link = link;
  }

  get era(): ProtocolEra {
    return this.#link.client.getProtocolEra() ?? "legacy";
  }

  get transport(): HttpTransport | undefined {
    return this.#link.channel.transport;
  }

  get serverInfo(): McpSession["serverInfo"] {
    const { name, title } = this.#link.client.getServerVersion() ?? {};
    return { name, title };
  }

  get instructions(): string | undefined {
    return this.#link.client.getInstructions();
  }

  get closed(): boolean {
    return this.#closed || this.#link.channel.wire.closed;
  }

  async listTools(): Promise<unknown[]> {
    const { name, connectTimeoutMs = LIMITS.connectTimeoutMs } = this.#options;
    const fault = (error: unknown, mend?: string): ProjectError =>
      explain(error, { ...this.#context(), opening: `${name}: cannot list the tools of`, code: "unreachable", mend });
    const expired = (): Error =>
      fault(
        new Error(`no answer within ${seconds(connectTimeoutMs)}`),
        "If the server is slow, raise --connect-timeout SECONDS.",
      );
    if (!this.#link.client.getServerCapabilities()?.tools) return [];
    try {
      const tools = await withDeadline(connectTimeoutMs, expired, (signal) =>
        listEveryPage(
          (params) =>
            this.#request(signal, ({ client }) =>
              client.request({ method: "tools/list", params }, ANY_RESULT, { signal, timeout: LONGEST_TIMER_MS }),
            ),
          this.#options,
        ),
      );
      if (this.era !== "modern" || !this.transport) return tools;
      return tools.filter((tool) => {
        if (!isJsonObject(tool) || hasSoundHeaders(tool.inputSchema)) return true;
        this.#options.warn(`${name}: skipped the tool ${JSON.stringify(tool.name)}, whose x-mcp-header is not valid.`);
        return false;
      });
    } catch (error) {
      if (asRpcError(error, [])?.code !== METHOD_NOT_FOUND) throw fault(error);
      this.#options.warn(`${name}: the server says that it has tools, but does not list them.`);
      return [];
    }
  }

  callTool(name: string, args: JsonObject, options: ToolCallOptions = {}): Promise<JsonObject> {
    const subject = `${this.#options.name}/${name}`;
    const params = { name, arguments: args };
    // Given this, the SDK's `callTool` mirrors arguments into the modern era's headers, and validates no output.
    const toolDefinition = { name, inputSchema: options.inputSchema } as Tool;
    return withCallLimits(subject, options, async (controls) => {
      const asking: Asking = { onElicit: options.onElicit, caller: options.caller };
      this.#calls.add(asking);
      try {
        return await this.#request(controls.signal, ({ client }) =>
          client.getProtocolEra() === "modern"
            ? inRounds(
                (round) =>
                  client.callTool({ ...params, ...round }, { ...controls, toolDefinition, allowInputRequired: true }),
                options,
              )
            : client.request({ method: "tools/call", params }, ANY_RESULT, controls),
        );
      } catch (error) {
        if (error instanceof InputNeeded) throw error;
        const mend =
          error instanceof ConnectionLost ? "The call may have had its effect: check before you repeat it." : undefined;
        throw (
          asRpcError(error, this.#endpoint.secrets) ??
          explain(error, { ...this.#context(), opening: `${subject}: no result from`, code: "call-failed", mend })
        );
      } finally {
        this.#calls.delete(asking);
      }
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#link, ...this.#inFlight.keys()].map(({ channel }) => channel.close()));
  }

  /** Sends again only what the server refused for its session id, and so has not run. */
  async #request(signal: AbortSignal, send: (link: Link) => Promise<Record<string, unknown>>): Promise<JsonObject> {
    if (this.#renewal) await unlessAborted(this.#renewal, signal);
    const link = this.#link;
    try {
      return await this.#sendOn(link, send);
    } catch (error) {
      const hasSession = link.channel.wire.sessionId !== undefined || link.channel.transport === "sse";
      if (!hasSession || !isExpiredSession(error) || this.#closed) throw error;
      if (link === this.#link) await unlessAborted((this.#renewal ??= this.#renew()), signal);
      return this.#sendOn(this.#link, send);
    }
  }

  async #sendOn(link: Link, send: (link: Link) => Promise<Record<string, unknown>>): Promise<JsonObject> {
    if (link.channel.wire.closed) throw new Error("the connection is closed");
    this.#inFlight.set(link, (this.#inFlight.get(link) ?? 0) + 1);
    try {
      return wholeResult(await send(link));
    } finally {
      const left = (this.#inFlight.get(link) ?? 1) - 1;
      if (left > 0) this.#inFlight.set(link, left);
      else this.#inFlight.delete(link);
      this.#closeIfRetired(link);
    }
  }

  /** If it fails, the expired link stays, so that the next call tries again. */
  async #renew(): Promise<void> {
    const expired = this.#link;
    try {
      this.#link = await openLink(this.#endpoint, { ...this.#options, era: this.era, transport: this.transport });
      this.#options.warn(
        `${this.#options.name}: the session expired and was renewed. What the server kept for it is gone.`,
      );
      this.#closeIfRetired(expired);
      if (this.#closed) await this.close();
    } finally {
      this.#renewal = undefined;
    }
  }

  #closeIfRetired(link: Link): void {
    if (link !== this.#link && !this.#inFlight.has(link)) void link.channel.wire.close();
  }

  #context(): { endpoint: Endpoint; output: string } {
    return { endpoint: this.#endpoint, output: this.#link.channel.output() };
  }
}
