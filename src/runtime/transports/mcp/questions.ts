import { setTimeout as sleep } from "node:timers/promises";
import { InputNeeded, type Answer, type Asking, type Question, type Round } from "../../../model/elicitation.js";
import { objectOr, type JsonObject } from "../../../model/json.js";

const DECLINED: Answer = { action: "decline" };
const MOST_ROUNDS = 20;
const PAUSE_MS = 250;

/** The older protocol does not say which call a question belongs to, so it is put only where one client is waiting. */
export function askWhoeverWaits(calls: ReadonlySet<Asking>, question: Question): Promise<Answer> {
  const [first, ...others] = calls;
  const isClear = others.every(({ caller }) => caller === first?.caller);
  return isClear && first?.onElicit ? first.onElicit(question) : Promise.resolve(DECLINED);
}

/** The modern protocol answers a call with its questions, and the call is then repeated with the answers. */
export async function inRounds(
  send: (round: Round) => Promise<Record<string, unknown>>,
  { onElicit, round: given }: Asking,
): Promise<Record<string, unknown>> {
  let round = given ?? {};
  for (let count = 0; count < MOST_ROUNDS; count++) {
    const result = await send(round);
    if (result.resultType !== "input_required") return result;
    const { inputRequests, requestState } = result as { inputRequests?: JsonObject; requestState?: string };
    if (given) throw new InputNeeded(inputRequests, requestState);
    const answers: [string, unknown][] = [];
    for (const [key, request] of Object.entries(inputRequests ?? {})) {
      const { method, params } = objectOr(request);
      if (method !== "elicitation/create") throw new Error(`the server asked for ${method}, which was not offered`);
      answers.push([key, (await onElicit?.(params as unknown as Question)) ?? DECLINED]);
    }
    if (answers.length === 0) await sleep(PAUSE_MS);
    round = { ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) as JsonObject }), requestState };
  }
  throw new Error(`the server still asked for input after ${MOST_ROUNDS} rounds`);
}
