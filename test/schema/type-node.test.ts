import { expect, test } from "vitest";
import { fingerprint } from "../../src/schema/types/type-node.js";

test("the fingerprint text is stable, because generated type names contain its hash", () => {
  const id = { key: "id", node: { kind: "literal", value: ',"node":' }, required: true };
  expect(fingerprint({ kind: "object", properties: [id] }, () => "")).toBe(
    String.raw`{"kind":"object","properties":[{"key":"id","shape":{"kind":"literal","value":",\"node\":"},"required":true}]}`,
  );
});
