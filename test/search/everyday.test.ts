import { expect, test } from "vitest";
import { finderOf, searchWith, suggestWith } from "../../src/search/finder.js";
import { serverOf } from "../support/models.js";

const tool = (name, description, hints?, properties = {}) => ({
  name,
  description,
  hints,
  input: { type: "object", properties, required: Object.keys(properties) },
});
const writes = { readOnly: false, destructive: true };
const finder = await finderOf(
  [
    serverOf("a", [
      tool("browser_navigate", "Navigate to a URL", writes),
      tool("browser_click", "Click an element", writes),
      tool("browser_snapshot", "Take an accessibility snapshot", { readOnly: true }),
    ]),
    serverOf("postgres", [
      tool("execute_sql", "Execute a statement", writes),
      tool("drop_database", "Drop a database with all its tables and rows"),
    ]),
    serverOf("desk", [
      tool("list_tickets", "List tickets"),
      tool("create_ticket", "Create a ticket"),
      tool("add_comment", "Add a comment to a ticket"),
      tool("delete_comment", "Delete a comment on a ticket"),
      tool("get_or_create_label", "A label, which is made if it is missing"),
      tool("resolve_thread", "Resolve a thread"),
      tool("create_view", "Create a view of a board"),
      tool("merge_request", "Merge a request"),
      tool("escalate_case", "Escalate a case"),
      tool("get_token", "Issue a token", { readOnly: false }),
      tool("get_report", "Get a report", undefined, { key: { type: "string", description: "From create_ticket" } }),
    ]),
    serverOf("excel", [tool("read_sheet", "Read values", writes), tool("write_sheet", "Write values", writes)]),
  ],
  [],
);
const suggested = (intent) => {
  try {
    return suggestWith(finder, intent).tools.map(({ name }) => name);
  } catch (error) {
    expect(error.message).toMatch(/No tool matches/);
    return [];
  }
};

test.each([
  ["visit our website", "browser_navigate"],
  ["press the button", "browser_click"],
  ["how many rows are there", "execute_sql"],
  ["fill in B2:C9", "write_sheet"],
  ["get rid of that comment", "delete_comment"],
])("%s finds %s first", (query, name) => expect(searchWith(finder, query)[0]).toMatchObject({ name, query }));

test.each([
  ["how many tables does the database have", ["execute_sql"]],
  ["which tickets were created today", ["list_tickets"]],
  ["what is in the spreadsheet", ["read_sheet"]],
  ["open tickets", ["list_tickets"]],
  ["new tickets", ["list_tickets"]],
  ["which labels exist", []],
  ["which cases are urgent", []],
  ["which threads are resolved", []],
  ["resolve the thread", ["resolve_thread"]],
  ["show the board", []],
  ["list labels", []],
  ["merge history", []],
  ["what is my token", []],
  ["get a report", ["get_report"]],
  ["who can create and delete comments?", []],
  ["drop the database", ["drop_database"]],
  ["open a ticket", ["create_ticket"]],
  ["how do I create a ticket", ["create_ticket"]],
  ["a bot that creates tickets", ["create_ticket"]],
  ["comment on a ticket", ["add_comment"]],
  ["escalate the case", ["escalate_case"]],
])("suggest %s gives %j", (intent, names) => expect(suggested(intent)).toEqual(names));

test("suggest says so when the tool that reads can also write", () => {
  expect(suggestWith(finder, "how many rows are there").tools[0].reason).toContain("can also write");
});
