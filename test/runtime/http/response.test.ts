import { expect, test } from "vitest";
import { decodeDeclared } from "../../../src/runtime/transports/http/response.js";
import { BLOB_SCHEMA } from "../../../src/schema/marks.js";

const accept = "application/json";
const decode = (label, body, declared = { accept }) =>
  decodeDeclared({ status: 200, headers: label ? { "content-type": label } : {}, bytes: Buffer.from(body) }, declared);

test.each(["text/plain; charset=utf-8", "TEXT/HTML", "application/octet-stream", "text/javascript", undefined])(
  "declared JSON with the label %s is parsed, and anything else is reported",
  (label) => {
    expect(decode(label, '{"id":12345678901234567890}').value).toEqual({ id: "12345678901234567890" });
    expect(decode(label, "<p>Log in</p>").isMalformed).toBe(true);
  },
);

test.each([
  { given: ["3", { accept, output: { type: "integer" } }], want: 3 },
  { given: ["{}", { accept: "*/*", output: { type: "object" } }], want: {} },
  { given: ['"a"', { accept, output: { type: "string" } }], want: "a" },
  { given: ["3", { accept, output: { type: "string" } }], want: "3" },
  { given: ["bare", { accept, output: { type: "string" } }], want: "bare" },
  { given: ["{}", { accept: "application/json, text/plain" }], want: "{}" },
  { given: ["{}", { accept, otherTypes: ["text/plain"] }], want: "{}" },
  { given: ["{}", { accept: "*/*", output: { type: "string" } }], want: "{}" },
  { given: ["{}", {}], want: "{}" },
])("text/plain $given gives $want", ({ given, want }) => {
  const { value, isMalformed = false } = decode("text/plain", ...given);
  expect([value, isMalformed]).toEqual([want, false]);
});

test("a download, and a type that a server chose on purpose, stay as they are", () => {
  expect(decode("application/octet-stream", "{}", { accept, output: BLOB_SCHEMA }).value).toBeInstanceOf(Blob);
  expect(decode("application/x-ndjson", "{}\n").value).toBe("{}\n");
});
