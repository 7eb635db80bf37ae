import { expect, test } from "vitest";
import { purposeOf } from "../../src/model/purpose.js";
import { serverOf } from "../support/models.js";

test.each([
  ["a", {}, "browser_navigate browser_click browser_close", "a web browser"],
  ["main", { title: "PostgreSQL" }, "query", "a SQL database"],
  ["disk", {}, "read_file list_directory resolve_path", "files and folders"],
  ["work", { title: "GitHub" }, "list_issues list_commits get_diff", "hosted repositories, issues and code review"],
  ["b", { instructions: "Use this server for Slack." }, "post_message list_channels", "team chat"],
  ["chrome", {}, "polish_bumper", undefined],
  ["lint", {}, "lint_files", undefined],
  ["empty", {}, "", undefined],
])("%s %j with %s is for %s", (name, about, names, purpose) => {
  const tools = (names.match(/\w+/g) ?? []).map((tool) => ({ name: tool, input: { type: "object" } }));
  expect(purposeOf({ ...serverOf(name, tools), ...about })).toBe(purpose);
});
