import { CALLING } from "./calling.js";
import type { Command } from "./command.js";
import { FINDING } from "./finding.js";
import { SERVING } from "./serving.js";
import { SETTING_UP } from "./setting-up.js";

/** Every named command, under its heading in the help. */
export const COMMAND_GROUPS: Record<string, Record<string, Command>> = {
  "Find tools": FINDING,
  "Call them": CALLING,
  "Serve them": SERVING,
  "Set up": SETTING_UP,
};

export const COMMANDS: Record<string, Command> = Object.assign({}, ...Object.values(COMMAND_GROUPS));
