import { InputNeeded, type Answer, type Question } from "../../model/elicitation.js";
import { messageOf, NotCalled } from "../../model/errors.js";
import { writeJson } from "../../model/parse-json.js";
import { grouped } from "../../model/text.js";
import type { CallRequest } from "../call-options.js";
import type { Middleware } from "../client.js";

const CONFIRMATION = "mcp-project/confirmation";
/** Nobody could check longer arguments, and showing only a part would approve the rest unseen. */
const MAX_CHARACTERS = 50_000;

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
  const text = await argumentText(input);
  if (text.length > MAX_CHARACTERS) {
    const why = `its arguments are longer than the ${grouped(MAX_CHARACTERS)} characters that a confirmation can show.`;
    throw refusal(why, "Split it into smaller calls, or ask the user to make this call.");
  }
  const question = {
    message: `Allow ${withVisibleEscapes(`${server}/${tool}`)} with ${text}?`,
    requestedSchema: { type: "object", properties: {} },
  } satisfies Question;
  const answer = round
    ? (round.inputResponses?.[CONFIRMATION] as Answer | undefined)
    : await onElicit(question).catch((error: unknown) => Promise.reject(refusal(messageOf(error))));
  if (!answer) throw new InputNeeded({ [CONFIRMATION]: { method: "elicitation/create", params: question } });
  if (answer.action !== "accept") throw refusal("the user did not allow it.");
}

async function argumentText(input: unknown): Promise<string> {
  // JSON writes a Blob as {}, so its contents are listed after the arguments.
  const files: [string, Blob][] = [];
  const parts = [
    writeJson(input, undefined, (key, item) => {
      if (item instanceof Blob || item instanceof ArrayBuffer)
        files.push([key, item instanceof Blob ? item : new Blob([item])]);
    }),
  ];
  for (const [key, file] of files) {
    // This many bytes are already too long to show, so a larger file is not read whole.
    const base64 = Buffer.from(await file.slice(0, MAX_CHARACTERS).arrayBuffer()).toString("base64");
    parts.push(`the file ${writeJson({ [key]: { name: (file as File).name, type: file.type, base64 } })}`);
  }
  const text = parts.join(" and ");
  return text.length > MAX_CHARACTERS ? text : withVisibleEscapes(text);
}

/** Writes each character that is invisible, or that moves or reorders other text, as a JSON escape. */
function withVisibleEscapes(text: string): string {
  return text.replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}
