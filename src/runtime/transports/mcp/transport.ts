import { RpcError, type McpSession } from "./mcp-session.js";
import { unlessAborted } from "../../../platform/deadlines.js";
import { redact, redactWithin } from "../../../secrets/redact.js";
import { resolveTarget } from "../../endpoints/resolve-target.js";
import type { McpConnection } from "../../../model/connection.js";
import { messageOf, ProjectError } from "../../../model/errors.js";
import type { JsonObject, JsonSchema } from "../../../model/json.js";
import type { DepartureCheck } from "../../../schema/validate/departure.js";
import type { CallRequest } from "../../call-options.js";
import type { Transport, TransportContext } from "../transport.js";
import { ToolError } from "../../tool-error.js";
import { contentValue, failureWords, hasStructuredContent, wholeResult } from "./result-value.js";

export function open(connection: McpConnection, context: TransportContext): Transport {
  return new McpTransport(connection, context);
}

/** One lazy session, shared by every call, and opened again after it fails or dies. */
export class McpTransport implements Transport {
  readonly #origin: McpConnection | McpSession;
  readonly #context: TransportContext;
  readonly #checks = new Map<string, Promise<DepartureCheck>>();
  readonly #warnedOf = new Set<string>();
  #opening: Promise<McpSession> | undefined;
  #session: McpSession | undefined;
  #secrets: string[] = [];

  /** `origin` is how to connect, or a session over the user's own client. */
  constructor(origin: McpConnection | McpSession, context: TransportContext) {
    this.#origin = origin;
    this.#context = context;
  }

  async call({ tool, input, options }: CallRequest): Promise<unknown> {
    const { server } = this.#context;
    const known = this.#context.describe(tool);
    const [inputSchema, output] = [known?.input, known?.outputFrom ? undefined : known?.output];
    // Started first, so that the validator loads while the server does.
    const check = output === undefined ? undefined : this.#checkOf(tool, output);
    const { signal } = options;
    let session = this.#session;
    // One caller may stop waiting while the connection goes on opening for the others.
    if (!session || session.closed) session = await (signal ? unlessAborted(this.#open(), signal) : this.#open());
    let answer: JsonObject;
    try {
      answer = await session.callTool(tool, input, { ...options, totalTimeoutMs: options.timeoutMs, inputSchema });
    } catch (error) {
      if (!(error instanceof RpcError)) throw unwritable(input, `${server}/${tool}`) ?? error;
      throw new ToolError(error.message, { server, tool, code: error.code, data: error.data });
    }

    // A failure is usually logged whole, and often quotes the credential that was refused.
    const result = wholeResult(answer.isError ? redactWithin(answer, this.#secrets) : answer);
    options.onResult?.(result);
    if (result.isError) throw new ToolError(failureWords(result), { server, tool, result });
    const isStructured = hasStructuredContent(result, output !== undefined);
    const value = isStructured ? result.structuredContent : contentValue(result);
    const departure = (await check)?.(value);
    if (departure === undefined) return value;

    const cause = isStructured ? redact(departure, this.#secrets) : "it has no structuredContent";
    const words = `The result departs from the tool's output schema: ${cause}.`;
    if (options.strict) throw new ToolError(words, { server, tool, result });
    if (!this.#warnedOf.has(tool)) this.#context.warn(`${server}/${tool}: ${words}`);
    this.#warnedOf.add(tool);
    return value;
  }

  async close(): Promise<void> {
    const session = (await this.#opening?.catch(() => undefined)) ?? this.#session;
    this.#session = undefined;
    await session?.close();
  }

  #checkOf(tool: string, schema: JsonSchema): Promise<DepartureCheck> {
    const check =
      this.#checks.get(tool) ??
      import("../../../schema/validate/departure.js").then(({ departureCheck }) => departureCheck(schema));
    this.#checks.set(tool, check);
    return check;
  }

  #open(): Promise<McpSession> {
    this.#opening ??= this.#connect()
      .then((session) => (this.#session = session))
      .finally(() => (this.#opening = undefined));
    return this.#opening;
  }

  async #connect(): Promise<McpSession> {
    if (!("kind" in this.#origin)) return this.#origin;
    const { target, era, transport } = this.#origin;
    const { server: name, warn } = this.#context;
    if (target.via === "client") {
      const mend = `Call useClient(${JSON.stringify(name)}, client), from the tree's client.ts, before the first call.`;
      throw new ProjectError(
        "usage",
        `The tree was generated from a connected client and has no address for ${name}.`,
        mend,
      );
    }
    const surroundings = this.#context.surroundings();
    const endpoint = resolveTarget(target, surroundings);
    this.#secrets = endpoint.secrets;
    const {
      connectTimeoutMs,
      maxMessageBytes,
      onElicit,
      elicitModes = onElicit && ["form" as const],
    } = this.#context.settings();
    const { openMcpSession } = await import("./open-session.js");
    return openMcpSession(endpoint, {
      name,
      era,
      transport,
      connectTimeoutMs,
      maxMessageBytes,
      elicitModes,
      warn,
      env: surroundings.env,
    });
  }
}

/** Asked only after a failure, so that a sound call is not serialised twice. */
function unwritable(input: JsonObject, subject: string): ProjectError | undefined {
  try {
    JSON.stringify(input);
    return undefined;
  } catch (error) {
    const reason = `The arguments of ${subject} cannot be written as JSON: ${messageOf(error).split("\n")[0]}`;
    return new ProjectError("usage", reason, "Pass plain data, and a large integer as a string.");
  }
}
