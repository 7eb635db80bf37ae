import type { Command } from "./table/command.js";
import { COMMANDS } from "./table/commands.js";
import { GENERAL_FLAGS, type FlagGroup } from "./table/flags.js";
import { GENERATE } from "./table/generating.js";
import { columns } from "./terminal.js";

const EXIT_CODES =
  "Exit codes: 0 done, 1 drift or a failed call or script, 2 bad usage or input, 3 a source not reached.";

export function helpText(name: string, command: Command): string {
  const section = (title: string, body: string): string => `${title}:\n${body.replace(/^/gm, "  ")}`;
  const commands = Object.entries(COMMANDS).map(([key, { usage, summary }]) => [
    `${key} ${usage}`,
    summary.split(/\.(?: |$)/)[0] ?? "",
  ]);
  const flags = ({ title, flags }: FlagGroup): string => {
    const rows = Object.entries(flags).map(([key, { short, value, help }]) => [
      `${short ? `-${short}, ` : ""}--${key}${value ? ` ${value}` : ""}`.padEnd(26),
      help,
    ]);
    return section(title, columns(rows));
  };
  return [
    `Usage: ${["mcp-project", name, command.usage].filter(Boolean).join(" ")}`,
    command.summary,
    section("Examples", command.examples.map((example) => `mcp-project ${example}`).join("\n")),
    command === GENERATE && section("Commands (each has its own --help)", columns(commands)),
    ...[...command.groups, GENERAL_FLAGS].map(flags),
    EXIT_CODES,
  ]
    .filter(Boolean)
    .join("\n\n");
}
