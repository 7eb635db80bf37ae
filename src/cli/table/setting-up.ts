import type { Command } from "./command.js";
import {
  JSON_FLAG,
  MODE_FLAGS,
  OUT_FLAG,
  POLICY_FLAGS,
  SANDBOX_FLAGS,
  SELECTION_FLAGS,
  SOURCE_FLAGS,
} from "./flags.js";

export const SETTING_UP: Record<string, Command> = {
  register: {
    usage: "HOST",
    summary: "Add our serve command, or an exported server, to a host's config.",
    takes: [1, 1],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          scope: { value: "SCOPE", help: "project (default, where the host has one) or user" },
          name: { value: "NAME", help: "The entry's name (default: mcp-project)" },
          exported: { value: "DIR", help: "Register this exported server" },
          remove: { help: "Take the entry out" },
          "dry-run": { help: "Say what would change, and write nothing" },
          ...JSON_FLAG,
        },
      },
      MODE_FLAGS,
      SELECTION_FLAGS,
      POLICY_FLAGS,
      SANDBOX_FLAGS,
    ],
    examples: [
      "register claude-code --mode code",
      "register gemini --scope user --read-only",
      "register cursor --remove",
    ],
    load: () => import("../commands/register.js"),
  },
  login: {
    usage: "SERVER|URL",
    summary: "Log in to a hosted server with OAuth.",
    takes: [1, 1],
    groups: [
      {
        title: "Options",
        flags: {
          ...OUT_FLAG,
          scope: { value: '"SCOPES"', help: "What to ask for, beside what was granted before" },
          "client-id": {
            value: "ID",
            help: "A client that you registered. Its secret is read from MCP_PROJECT_CLIENT_SECRET",
          },
          "client-metadata": { value: "URL", help: "The address of your client metadata document" },
          port: { value: "PORT", help: "The port of the redirect to http://127.0.0.1:PORT/callback" },
          "no-browser": { help: "Print the address, and take the pasted redirect" },
        },
      },
    ],
    examples: ["login https://example.com/mcp", "login tickets --no-browser"],
    load: () => import("../commands/login.js"),
  },
  logout: {
    usage: "SERVER|URL",
    summary: "Remove a login, and revoke its tokens.",
    takes: [1, 1],
    groups: [{ title: "Options", flags: OUT_FLAG }],
    examples: ["logout tickets"],
    load: () => import("../commands/login.js"),
  },
  doctor: {
    usage: "",
    summary: "Check Node, the config, each variable and server, and the tree.",
    takes: [0, 0],
    groups: [{ title: "Options", flags: { ...OUT_FLAG, ...JSON_FLAG } }, SOURCE_FLAGS],
    examples: ["doctor", "doctor --from cursor"],
    load: () => import("../commands/doctor.js"),
  },
};
