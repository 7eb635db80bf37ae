export interface Flag {
  /** Names the value in the help. A flag without one is a switch. */
  value?: string;
  short?: string;
  repeatable?: boolean;
  help: string;
}

export interface FlagGroup {
  title: string;
  flags: Record<string, Flag>;
}

export const SOURCE_FLAGS: FlagGroup = {
  title: "Sources (they combine)",
  flags: {
    url: { value: "URL", repeatable: true, help: "An MCP server over Streamable HTTP, or SSE" },
    stdio: { value: '"CMD"', repeatable: true, help: "An MCP server to start; more arguments may follow --" },
    config: {
      value: "FILE",
      repeatable: true,
      help: "Every server of a host's config, such as .mcp.json",
    },
    from: {
      value: "HOST[:user]",
      repeatable: true,
      help: "Finds that config: claude-code, cursor, vscode, gemini, codex and others",
    },
    openapi: { value: "FILE|DIR|URL", repeatable: true, help: "An OpenAPI or Swagger description, called directly" },
    graphql: { value: "FILE|URL", repeatable: true, help: "A GraphQL schema, its introspection, or a live endpoint" },
    routes: {
      value: "DIR",
      repeatable: true,
      help: "The code of an Express or Fastify app, which is read and never run",
    },
    commands: { value: "DIR", repeatable: true, help: "A workspace whose scripts and binaries are to be documented" },
    workflows: { value: "DIR", repeatable: true, help: "Your own functions that call the other tools, one to a file" },
    folder: {
      value: "NAME",
      repeatable: true,
      help: "The folder for the source before it (default: from its own name)",
    },
    header: { value: "K:V", short: "H", repeatable: true, help: "A header for the source before it; may hold ${VAR}" },
    "base-url": {
      value: "URL",
      repeatable: true,
      help: "Where the API before it is, in place of what its document says",
    },
    credential: { value: "NAME", repeatable: true, help: "A parameter of that API to read from the environment" },
    protocol: { value: "ERA", help: "legacy or modern, in place of negotiating" },
    "connect-timeout": { value: "SECONDS", help: "How long a server may take to start and to answer" },
    "max-message-bytes": { value: "N", help: "The largest message to accept from a server" },
  },
};

export const SELECTION_FLAGS: FlagGroup = {
  title: "Selection",
  flags: {
    include: { value: "GLOB", repeatable: true, help: "Keep the tools that match, as tool or server/tool" },
    exclude: { value: "GLOB", repeatable: true, help: "Leave out the tools that match" },
    tag: { value: "TAG", repeatable: true, help: "Keep the tools that have this tag" },
    for: { value: '"INTENT"', help: "Keep the smallest set of tools that covers this job" },
    "used-by": { value: "DIR", help: "Keep the tools that the code in DIR calls" },
    "read-only": { help: "Keep the tools that are marked read-only" },
  },
};

export const POLICY_FLAGS: FlagGroup = {
  title: "Policy",
  flags: {
    confirm: {
      value: "GLOB",
      repeatable: true,
      help: "Ask the user before each call of these tools, or else refuse it",
    },
    audit: { value: "FILE", help: "Append a line for each call, with no values in it" },
  },
};

export const SANDBOX_FLAGS: FlagGroup = {
  title: "Limits of a script in the sandbox",
  flags: {
    timeout: { value: "SECONDS", help: "Time (default: 60)" },
    "max-memory": { value: "MIB", help: "Memory (default: 128)" },
    "max-stack": { value: "KIB", help: "Stack (default: 512)" },
    "max-calls": { value: "N", help: "Calls of tools (default: 200)" },
    "max-output": { value: "KIB", help: "Logs and result together (default: 8192)" },
  },
};

export const OUT_FLAG: Record<string, Flag> = {
  out: { value: "DIR", short: "o", help: "The tree (default: ./servers)" },
};

export const JSON_FLAG: Record<string, Flag> = { json: { help: "Print JSON" } };

export const LEARN_FLAG: Record<string, Flag> = { learn: { help: "Learn the output types that tools do not declare" } };

export const MODE_FLAGS: FlagGroup = {
  title: "What to serve",
  flags: {
    mode: {
      value: "MODE",
      help: "tools (default), code (search, describe and execute), explore (resources) or build (make servers)",
    },
    compact: { help: "Tools mode: shorten descriptions and drop output schemas" },
    ...LEARN_FLAG,
    "max-scripts": { value: "N", help: "Code mode: scripts at once (default: 4)" },
    "max-reply": { value: "N", help: "Code mode: characters that go back to the model (default: 20000)" },
    "output-format": { value: "FORMAT", help: "Explore mode: json (default), yaml or json-minified" },
  },
};

export const REPAIR_FLAGS: Record<string, Flag> = {
  repair: { help: "On a failure, have Claude mend the offending file, and verify again" },
  "max-repairs": { value: "N", help: "How many times (default: 3)" },
};

export const GENERAL_FLAGS: FlagGroup = {
  title: "General",
  flags: {
    verbose: { help: "Show the stack of an error" },
    help: { short: "h", help: "Show this help" },
    version: { short: "v", help: "Show the version" },
  },
};
