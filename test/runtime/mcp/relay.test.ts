import { expect, test } from "vitest";
import { failureOf, fixture, open, stdio, textOf } from "./support.js";

const TOKEN = "made-up-token-12345";
const properties = { key: { type: "string", description: "Was ***" }, name: { type: "string", default: "ann" } };
const QUESTION = { message: "Keep ***?", requestedSchema: { type: "object", properties } };
const leaky = (forceEra) =>
  open(stdio([fixture("leaky.mjs")], { env: { SHOP_TOKEN: TOKEN }, secrets: [TOKEN] }), {
    forceEra,
    elicitModes: ["form"],
  });

test.each(["legacy", "modern"])(
  "in the %s era a secret is hidden in progress and questions, but not in the result",
  async (era) => {
    const relayed = [];
    const onElicit = async (question) => (relayed.push(question), { action: "decline" });
    const call = (await leaky(era)).callTool("any", {}, { onProgress: (progress) => relayed.push(progress), onElicit });
    expect(await textOf(call)).toBe(TOKEN);
    expect(relayed).toContainEqual(expect.objectContaining(QUESTION));
    expect(relayed).toContainEqual(expect.objectContaining({ message: "Using ***" }));
    expect(JSON.stringify(relayed)).not.toContain(TOKEN);
  },
);

test("a secret is hidden in questions that the caller answers by repeating the call", async () => {
  const { inputRequests } = await failureOf((await leaky("modern")).callTool("any", {}, { round: {} }));
  expect(inputRequests).toEqual({ keep: { method: "elicitation/create", params: QUESTION } });
});
