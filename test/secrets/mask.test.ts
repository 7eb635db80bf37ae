import fc from "fast-check";
import { expect, test } from "vitest";
import { labelOf, maskArguments, maskHeaders, maskUrl, variableMask } from "../../src/secrets/mask.js";
import { withVariables } from "../../src/platform/variables.js";

const RANDOM = "q7Zt2Lx9Vb4Kc8Wm1Rd6";
// Put together here so that secret scanners do not take this file for a leak.
const GITHUB = ["ghp", "a".repeat(36)].join("_");
const expandAll = (texts, env) =>
  withVariables({ env, workspaceFolder: "/w" }, "it", (expand) => texts.map((text) => expand(text, "text")));

test.each([
  { given: "https://ada:p%40ss@h/mcp", want: "https://ada:${S_PASSWORD}@h/mcp" },
  { given: "https://ada:p@ss@h:81/a@b", want: "https://ada:${S_PASSWORD}@h:81/a@b" },
  { given: "https://ada:p/s#s@h/", want: "https://ada:${S_PASSWORD}@h/" },
  { given: "https://abc123@h/", want: "https://${S_TOKEN}@h/" },
  { given: "https://h/?apiKey=abc&v=2&sig=x%2By", want: "https://h/?apiKey=${S_API_KEY}&v=2&sig=${S_SIG}" },
  { given: `https://h/?profile=${RANDOM}`, want: "https://h/?profile=${S_TOKEN}" },
  { given: `https://h/s/${RANDOM}/mcp`, want: "https://h/s/${S_TOKEN}/mcp" },
  { given: "https://h/0b9f1c3e-55aa-4c1d-9e0f-7a6b5c4d3e2f/sse", want: "https://h/${S_TOKEN}/sse" },
  { given: "${BASE}/mcp?token=a&token=b", want: "${BASE}/mcp?token=${S_TOKEN}&token=${S_TOKEN_2}" },
  { given: "https://h/?a=${S_KEY}&key=b", want: "https://h/?a=${S_KEY}&key=${S_KEY_2}" },
])("masks the URL $given", ({ given, want }) => {
  const { mask, secrets } = variableMask("s", [given]);
  expect(maskUrl(given, mask)).toBe(want);
  const env = { BASE: "${BASE}", S_KEY: "${S_KEY}", ...secrets };
  expect(expandAll([want], env)).toEqual([given]);
});

test.each([
  "http://127.0.0.1:8080/v1/mcp?toolsets=repos,issues&read_only=true&sort_key=name",
  "https://h:81/@scope/a-rather-long-server-name-2024/streamableHttpEndpoint",
  "https://${USER:-ada}:${PASS}@h/?token=${T}",
])("leaves the URL %s", (given) => {
  expect(maskUrl(given, variableMask("s").mask)).toBe(given);
});

test("masks each literal header whole", () => {
  const { mask, secrets } = variableMask("my-shop");
  const given = { "X-Region": "eu", Authorization: "Bearer a${$}{b", "X-Key": "k ${KEY}" };
  expect(maskHeaders(given, mask)).toEqual({
    Authorization: "${MY_SHOP_AUTHORIZATION}",
    "X-Key": "k ${KEY}",
    "X-Region": "${MY_SHOP_X_REGION}",
  });
  expect(secrets).toEqual({ MY_SHOP_AUTHORIZATION: "Bearer a${b", MY_SHOP_X_REGION: "eu" });
});

test.each([
  { given: ["--token", "abc"], want: ["--token", "${S_TOKEN}"] },
  { given: ["--token", "-abc9"], want: ["--token", "${S_TOKEN}"] },
  { given: ["--api-key=a b=c"], want: ["--api-key=${S_API_KEY}"] },
  { given: ["-e", "PGPASSWORD=1234"], want: ["-e", "PGPASSWORD=${S_PGPASSWORD}"] },
  { given: ["--env=DB_PASS=x;y"], want: ["--env=DB_PASS=${S_DB_PASS}"] },
  { given: ["--header", "Authorization: Bearer abc"], want: ["--header", "Authorization: Bearer ${S_AUTHORIZATION}"] },
  { given: ["--header=X-Api-Key:abc"], want: ["--header=X-Api-Key:${S_X_API_KEY}"] },
  { given: ["--headers", "X-Api-Key", "abc"], want: ["--headers", "X-Api-Key", "${S_X_API_KEY}"] },
  { given: ["postgres://ada:pw@db/main"], want: ["postgres://ada:${S_PASSWORD}@db/main"] },
  { given: ["redis://:pw@db"], want: ["redis://:${S_PASSWORD}@db"] },
  { given: ["Server=db;Pwd=x1;Port=1"], want: ["Server=db;Pwd=${S_PWD};Port=1"] },
  { given: ['{"apiKey":"abc","n":"x"}'], want: ['{"apiKey":"${S_API_KEY}","n":"x"}'] },
  { given: ["-c", "srv --token abc --fast"], want: ["-c", "srv --token ${S_TOKEN} --fast"] },
  { given: ["-c", "API_TOKEN=abc srv"], want: ["-c", "API_TOKEN=${S_API_TOKEN}"] },
  { given: [GITHUB, RANDOM], want: ["${S_TOKEN}", "${S_TOKEN_2}"] },
  { given: ["-k", "9f86d081884c7d659a2feaa0c55ad015"], want: ["-k", "${S_TOKEN}"] },
])("masks the arguments $given", ({ given, want }) => {
  const { mask, secrets } = variableMask("s");
  expect(maskArguments(given, mask)).toEqual(want);
  expect(expandAll(want, secrets)).toEqual(given);
});

test.each([
  "-y @acme/secret-token-server@1.2.3 sk-learn-mcp-server-tools hf_transfer_helper_for_models",
  "--max-tokens 100 --max-token=5 --token-limit 9 --sort-key name --auth none --no-auth notes",
  "--token-file t.txt --key ./id.pem --credentials /etc/app/a-file-with-quite-a-long-name --password --verbose",
  "run -e GITHUB_TOKEN ghcr.io/acme/token:latest vault-secret:1.2 /tmp/q7Zt2Lx9Vb4Kc8Wm1Rd6/db",
  "--project-ref q7Zt2Lx9Vb4Kc8Wm1Rd6 --tenant=0b9f1c3e-55aa-4c1d-9e0f-7a6b5c4d3e2f npm:notes@1.2",
  "git+https://h/acme/srv@3f786850e387550fdab836ed7e6dc881de23001b ssh://git@h/x --token ${T}",
])("leaves the arguments %s", (line) => {
  expect(maskArguments(line.split(" "), variableMask("s").mask).join(" ")).toBe(line);
});

test("a label shows neither a literal nor a default", () => {
  const target = { via: "stdio", command: "srv", args: ["a b", "--token", "abc", "${K:-xyz}"], cwd: "." };
  expect(labelOf(target)).toBe('srv "a b" --token *** ${K}');
});

test("masking is undone by its variables, and changes nothing the second time", () => {
  const pieces = ["--token", "key", "https://", "Bearer ", "${V}", "${$}", RANDOM, GITHUB, ...'=:@/?&; "$a-'];
  const args = fc.array(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 9 }), { maxLength: 4 });
  const property = fc.property(args, (given) => {
    const { mask, secrets } = variableMask("s", given);
    const masked = maskArguments(given, mask);
    expect(expandAll(masked, { V: "v", ...secrets })).toEqual(expandAll(given, { V: "v" }));
    expect(maskArguments(masked, variableMask("s", masked).mask)).toEqual(masked);
  });
  fc.assert(property, { seed: 7, numRuns: 3000 });
});

test.each([
  ["Bearer ${TOKEN}", "Bearer ${TOKEN}"],
  ["Token token=${A}, zone=${B:-eu}", "Token token=${A}, zone=${B:-eu}"],
  ["Bearer fig-tree-7 ${ZONE}", "Bearer <hidden> ${ZONE}"],
  ["sid=figtree; theme=${THEME}", "sid=<hidden>; theme=${THEME}"],
])("beside a placeholder, the header %s is stored as %s", (given, want) => {
  expect(maskHeaders({ Any: given }, () => "<hidden>")).toEqual({ Any: want });
});
