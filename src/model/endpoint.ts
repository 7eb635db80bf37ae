import type { McpHttpKind } from "./connection.js";

/** A target with its config read and its variables expanded. It holds secrets, so it is never stored or printed. */
export type Endpoint = StdioEndpoint | HttpEndpoint;

interface Printable {
  /** The command or URL for messages, with no secret in it. */
  label: string;
  /** Values to take out of anything that the server says before it is printed or stored. */
  secrets: string[];
}

export interface StdioEndpoint extends Printable {
  type: "stdio";
  command: string;
  args: string[];
  /** The path is absolute. */
  cwd: string;
  /** These variables are added to the base environment that every server process gets. */
  env: Record<string, string>;
}

export interface HttpEndpoint extends Printable {
  type: "http";
  url: string;
  headers: Record<string, string>;
  /** The variables that its headers were filled from. */
  variables?: string[];
  /** It is set only when the config names a transport. */
  transport?: McpHttpKind;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** What a target's relative paths and variables are resolved against. */
export interface Surroundings {
  /** The tree's absolute path. The folder need not exist yet. */
  treeDir: string;
  env: Environment;
}
