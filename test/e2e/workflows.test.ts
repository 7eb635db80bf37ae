import { join as joinPath } from "node:path";
import { expect, test } from "vitest";
import { CHAT_SOURCES, chatProject } from "../support/chat-project.js";
import { cli, cliOk, cliPath, readTree, write } from "../support/cli.js";
import { join } from "../support/serving.js";

test.each([false, true])(
  "the thirteen workflows do their jobs, served with no tree and their tools hidden (private: %s)",
  async (isPrivate) => {
    const { dir, env, state } = await chatProject();
    const { client, call } = await join({
      cwd: dir,
      env,
      args: [cliPath, "serve", ...CHAT_SOURCES, "--include", "workflows/*", "--audit", "audit.jsonl"],
    });
    const names = (await client.listTools()).tools.map(({ name }) => name);
    const about = { description: "D", topic: "T", isPrivate };
    const channel = "#moon";
    const jobs = {
      createProjectChannel: { name: "spare", ...about },
      setUpWorkspace: { name: "moon", usernames: ["ada"], welcome: "Welcome", ...about },
      inviteUsers: { channel: "spare", usernames: ["ada"] },
      startDiscussion: { channel, title: "Fuel" },
      sendAndPin: { channel, text: "Pinned" },
      sendDirectMessage: { username: "ada", text: "Psst" },
      announceStatus: { channel, status: "busy", message: "launching" },
      sendToChannel: { channel, text: "Last" },
      reactToLastMessage: { channel, emoji: "rocket" },
      onboardUser: { name: "Bo", username: "bo", email: "bo@example.com", channels: [channel], welcome: "Hello" },
      setUpIncomingWebhook: { channel: "moon", name: "CI", username: "ada" },
      archiveChannel: { channel: "spare" },
      exportHistory: { channel },
    };
    expect(names).toEqual(Object.keys(jobs).sort());
    const results = [];
    for (const [name, input] of Object.entries(jobs)) results.push(await call(name, input));
    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(JSON.parse(results.at(-1).content[0].text).map(({ text }) => text)).toEqual([
      "Welcome",
      "Pinned",
      "I am busy: launching",
      "Last",
    ]);
    expect(state).toMatchObject({
      status: "busy",
      rooms: [
        { archived: true, topic: "T", members: ["ada"] },
        { kind: isPrivate ? "group" : "channel", members: ["ada", state.users[1]._id] },
        { t_name: "Fuel" },
      ],
      messages: [{ pinned: true }, { pinned: true }, { rid: "dm-ada" }, {}, { emoji: "rocket" }, { rid: "dm-bo" }],
      hooks: [{ channel }],
    });
    expect(readTree(dir)["audit.jsonl"]).toContain('"tool":"chat.pinMessage"');
  },
);

test("a workflow is a tool of the tree, brings its tools along, and says what a failure had done", async () => {
  const { dir, env } = await chatProject();
  await cliOk(dir, [...CHAT_SOURCES, "--include", "setUpWorkspace"]);
  const tree = readTree(joinPath(dir, "servers"));
  expect(tree["workflows/setUpWorkspace.ts"]).toContain("usernames: string[];");
  expect(["chatPinMessage", "chatReact"].map((name) => `rocketchat/${name}.ts` in tree)).toEqual([true, false]);
  expect(await cliOk(dir, ["search", "workspace", "--limit", "1"])).toContain("workflows/setUpWorkspace.ts");
  expect(await cliOk(dir, ["--check"])).toContain("up to date");
  expect(await cliOk(dir, ["diff"])).toContain("No tool changed");

  const input = { name: "moon", description: "D", topic: "T", usernames: ["nobody"], welcome: "W" };
  expect(await cli(dir, ["call", "setUpWorkspace", JSON.stringify(input)], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /users\.info: HTTP 400[^]*had gone through: rocketchat\/channels\.create, rocketchat\/channels\.setDescription/,
    ),
  });
  const good = JSON.stringify({ ...input, name: "mars", usernames: [] });
  write(dir, {
    "task.ts": `import { setUpWorkspace } from "./servers/workflows/index.js";\nconsole.log((await setUpWorkspace(${good})).roomId);`,
  });
  expect(await cliOk(dir, ["run", "task.ts"], { env })).toMatch(/^id\d+/);
});

test("a workflow with a type error is named, and one of the wrong form is skipped", async () => {
  const { dir } = await chatProject();
  write(dir, { "workflows/two.ts": "export const a = () => 1, b = () => 2;" });
  expect(await cli(dir, ["inspect", ...CHAT_SOURCES])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("two.ts: skipped"),
  });
  write(dir, {
    "workflows/two.ts":
      'import { usersInfo } from "../servers/rocketchat/index.js";\nexport const a = () => usersInfo({ usernam: "x" });',
  });
  expect(await cli(dir, ["inspect", ...CHAT_SOURCES])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("two.ts:2"),
  });
});

test("a workflow calls only what it was seen to use, and neither a log nor a loose call ends the server", async () => {
  const { dir, env, state } = await chatProject();
  const flow = (name, body) => ({
    [`own/${name}.ts`]: `import * as chat from "../servers/rocketchat/index.js";\n/** A job. */\nexport async function ${name}() { ${body} }`,
  });
  const create = 'await channelsCreate({ body: { name: "moon" } } as never);';
  write(dir, {
    ...flow("taken", `const { channelsCreate } = chat; ${create}`),
    ...flow(
      "loose",
      'console.log("working"); const late = chat.usersInfo({ username: "nobody" }); await new Promise((go) => setTimeout(go, 500)); await late;',
    ),
    ...flow("edited", 'await chat.usersInfo({ username: "ada" });'),
    ...flow("mapped", "return new Map([[1, 2]]);"),
  });
  const sources = CHAT_SOURCES.map((word, i) => (CHAT_SOURCES[i - 1] === "--workflows" ? "own" : word));
  expect((await cli(dir, sources)).stderr).toContain("mapped.ts: skipped, since JSON cannot carry its Map");
  write(dir, flow("edited", `const { channelsCreate } = chat; ${create}`));
  const { client, text } = await join({ cwd: dir, env, args: [cliPath, "serve", "--read-only"] });
  expect((await client.listTools()).tools.map(({ name }) => name).join()).not.toContain("taken");
  const named = async (name) => (await client.listTools()).tools.find((one) => one.name.endsWith(name)).name;
  expect(await text(await named("loose"))).toContain("HTTP 400");
  expect(await text(await named("edited"))).toContain("was not called");
  expect(state.rooms).toEqual([]);
  expect(readTree(joinPath(dir, "servers"))["mcp-project.lock.json"]).toContain(
    '"uses":["rocketchat/channels.create"]',
  );
});

test("a script, a workflow and its export all get the text helpers from client.ts", { timeout: 300_000 }, async () => {
  const { dir, env } = await chatProject();
  write(dir, {
    "own/rows.ts": `import { codeBlocksOf, sectionOf, tableOf } from "../servers/client.js";
      /** Reads a table. */
      export const rows = async (input: { text: string }) => ({ rows: tableOf(codeBlocksOf(sectionOf(input.text, "A"))[0]) });`,
    "task.ts": 'import { tableOf } from "./servers/client.js";\nconsole.log(tableOf("x,y\\n1,2")[0]?.y);',
  });
  const sources = CHAT_SOURCES.map((word, i) => (CHAT_SOURCES[i - 1] === "--workflows" ? "own" : word));
  await cliOk(dir, [...sources, "--include", "workflows/*"]);
  expect(await cliOk(dir, ["run", "task.ts"], { env })).toBe("2\n");
  const input = JSON.stringify({ text: "# A\n```\nx,y\n1,2\n```" });
  expect(JSON.parse(await cliOk(dir, ["call", "rows", input], { env }))).toEqual({ rows: [{ x: "1", y: "2" }] });

  write(dir, {
    "own/rows.ts": `import { tableOf } from "../servers/client.js";
      /** Reads a table. */
      export const rows = async () => ({ rows: tableOf("x,y\\n1,2") });`,
  });
  expect(await cliOk(dir, ["export", "out", ...sources, "--include", "workflows/*"])).toContain("verified");
});
