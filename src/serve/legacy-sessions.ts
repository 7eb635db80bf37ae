import { randomUUID } from "node:crypto";
import type { Answer, Question } from "../model/elicitation.js";
import { isJsonObject, objectOr, type JsonObject } from "../model/json.js";

type Mode = "form" | "url";

/** MCP reads an empty `elicitation` as forms alone. */
export function elicitModesOf(capabilities: unknown): Mode[] {
  const offered = isJsonObject(capabilities) ? capabilities.elicitation : undefined;
  if (!isJsonObject(offered)) return [];
  return offered.url ? (offered.form ? ["form", "url"] : ["url"]) : ["form"];
}

/**
 * Sessions of the older protocol over HTTP, with nothing kept between requests: the id itself says what the client
 * can answer. Only a call in flight is known here, so that its cancellation or an answer can reach it.
 */
export class LegacySessions {
  readonly #calls = new Map<string, AbortController>();
  readonly #questions = new Map<string, (answer: Answer) => void>();

  idFor(initialize: JsonObject): string {
    const { capabilities } = objectOr(initialize.params);
    return [randomUUID(), ...elicitModesOf(capabilities)].join(".");
  }

  modesOf(session: string): Mode[] {
    return (["form", "url"] as const).filter((mode) => session.split(".").includes(mode));
  }

  /** Whether the message was an answer or a cancellation, and so needs no more handling. */
  take(session: string, { id, method, params, result }: JsonObject): boolean {
    if (method === "notifications/cancelled" && isJsonObject(params))
      this.#calls.get(`${session} ${params.requestId}`)?.abort(new Error("The client cancelled the call."));
    else if (method === undefined && id !== undefined)
      this.#questions.get(`${session} ${id}`)?.(
        isJsonObject(result) ? (result as unknown as Answer) : { action: "cancel" },
      );
    else return false;
    return true;
  }

  async cancellable<T>(
    session: string,
    id: unknown,
    outer: AbortSignal,
    call: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const controller = new AbortController();
    outer.addEventListener("abort", () => controller.abort(outer.reason));
    this.#calls.set(`${session} ${id}`, controller);
    return call(controller.signal).finally(() => this.#calls.delete(`${session} ${id}`));
  }

  ask(
    session: string,
    question: Question,
    signal: AbortSignal,
    send: (request: object) => Promise<void> | undefined,
  ): Promise<Answer> {
    const id = randomUUID();
    return new Promise<Answer>((resolve, reject) => {
      this.#questions.set(`${session} ${id}`, resolve);
      signal.addEventListener("abort", () => resolve({ action: "cancel" }));
      send({ jsonrpc: "2.0", id, method: "elicitation/create", params: question })?.catch(reject);
    }).finally(() => this.#questions.delete(`${session} ${id}`));
  }
}
