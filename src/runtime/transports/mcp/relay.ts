import { InputNeeded } from "../../../model/elicitation.js";
import { mapValues, objectOr, type Json } from "../../../model/json.js";
import { redactQuestion, redactWithin } from "../../../secrets/redact.js";
import type { ToolCallOptions } from "./mcp-session.js";

/** Hides secrets in the progress and the questions that a server sends during a call, since they go on to the caller. */
export function withRedactedCallbacks(options: ToolCallOptions, secrets: readonly string[]): ToolCallOptions {
  const { onProgress, onElicit } = options;
  return {
    ...options,
    onProgress: onProgress && ((progress) => onProgress(redactWithin(progress, secrets))),
    onElicit: onElicit && ((question) => onElicit(redactQuestion(question, secrets))),
  };
}

/** The state stays as it is, because the server must get the same bytes back. */
export function withRedactedQuestions(
  { inputRequests, requestState }: InputNeeded,
  secrets: readonly string[],
): InputNeeded {
  const redacted = (request: Json): Json => mapValues(objectOr(request), (part) => redactQuestion(part, secrets));
  return new InputNeeded(inputRequests && mapValues(inputRequests, redacted), requestState);
}
