import type { JsonObject } from "./json.js";

/** A question for the user, as MCP's `elicitation/create` carries it. */
export interface Question {
  message: string;
  mode?: "form" | "url";
  requestedSchema?: JsonObject;
  url?: string;
}

export interface Answer {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

export type Ask = (question: Question) => Promise<Answer>;

/** What a modern client sends when it repeats a call with its answers. */
export interface Round {
  inputResponses?: JsonObject;
  requestState?: string;
}

/** Ends a call that can go on, with no state kept, once the client repeats it with answers to these. */
export class InputNeeded extends Error {
  readonly inputRequests: JsonObject | undefined;
  readonly requestState: string | undefined;

  constructor(inputRequests: JsonObject | undefined, requestState?: string) {
    super("The call needs an answer from the user.");
    this.inputRequests = inputRequests;
    this.requestState = requestState;
  }
}

/** How a server's questions during one call reach whoever made it. */
export interface Asking {
  onElicit?: Ask | undefined;
  /** Who is calling. It tells apart the callers that share a connection. */
  caller?: unknown;
  /** Given where the caller can repeat the call itself, so that {@link InputNeeded} is thrown in place of asking. */
  round?: Round | undefined;
}
