import { expect, test } from "vitest";
import { cliOk, scratch } from "../support/cli.js";

test("an export verifies with challenge schemes and with a mutation namespace", async () => {
  const get = (operationId, ...schemes) => ({
    get: { operationId, security: schemes.map((name) => ({ [name]: [] })) },
  });
  const securitySchemes = Object.fromEntries(
    ["digest", "ntlm", "bearer"].map((scheme) => [scheme, { type: "http", scheme }]),
  );
  const paths = { "/a": get("a", "digest"), "/b": get("b", "ntlm"), "/c": get("c", "ntlm", "bearer") };
  const dir = scratch({
    "api.json": { openapi: "3.0.0", servers: [{ url: "https://api.test" }], paths, components: { securitySchemes } },
    "g.graphql": "type Query { n: Int } type Mutation { box(id: ID!): Ops } type Ops { move(id: ID!): Int }",
  });
  await cliOk(dir, ["--openapi", "api.json", "--folder", "shop"]);
  await cliOk(dir, ["--graphql", "g.graphql", "--base-url", "https://api.test", "--folder", "g"]);
  expect(await cliOk(dir, ["export", "out"])).toContain("is verified");
});
