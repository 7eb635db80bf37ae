import { InputNeeded, type Answer, type Question } from "../../model/elicitation.js";
import { messageOf, NotCalled } from "../../model/errors.js";
import type { CallRequest } from "../call-options.js";
import type { Middleware } from "../client.js";

const CONFIRMATION = "mcp-project/confirmation";
const ARGUMENTS_SHOWN = 2_000;

/** Asks the user before each call of these tools, each named `server/wire name`. */
export function confirm(guarded: ReadonlySet<string>): Middleware {
  return async (request, next) => {
    if (!guarded.has(`${request.server}/${request.tool}`)) return next(request);
    await askUser(request);
    // If the tool's own questions ended the request, the repeated request would no longer carry this confirmation.
    // Without a round, they are asked while the call waits.
    return next({ ...request, options: { ...request.options, round: undefined } });
  };
}

async function askUser({ server, tool, input, options }: CallRequest): Promise<void> {
  const { onElicit, round, elicitModes } = options;
  const refusal = (why: string, fix?: string): NotCalled =>
    new NotCalled("refused", `${server}/${tool} was not called: ${why}`, fix);
  if (!onElicit || !elicitModes?.includes("form")) {
    const why = "it needs the user's confirmation, and this client cannot ask for one.";
    throw refusal(why, "Ask the user to make this call.");
  }
  const text = JSON.stringify(input);
  const rest = text.length > ARGUMENTS_SHOWN ? ` … and ${text.length - ARGUMENTS_SHOWN} more characters` : "";
  const question = {
    message: `Allow ${server}/${tool} with ${text.slice(0, ARGUMENTS_SHOWN)}${rest}?`,
    requestedSchema: { type: "object", properties: {} },
  } satisfies Question;
  const answer = round
    ? (round.inputResponses?.[CONFIRMATION] as Answer | undefined)
    : await onElicit(question).catch((error: unknown) => Promise.reject(refusal(messageOf(error))));
  if (!answer) throw new InputNeeded({ [CONFIRMATION]: { method: "elicitation/create", params: question } });
  if (answer.action !== "accept") throw refusal("the user did not allow it.");
}
