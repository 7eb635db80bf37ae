import type { HttpTransport } from "./connection.js";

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
  /** Absolute. */
  cwd: string;
  /** Layered over the base environment. */
  env: Record<string, string>;
}

export interface HttpEndpoint extends Printable {
  type: "http";
  url: string;
  headers: Record<string, string>;
  /** The variables that its headers were filled from. */
  variables?: string[];
  /** Set where the config names one. */
  transport?: HttpTransport;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** What a target's relative paths and variables are resolved against. */
export interface Surroundings {
  /** Absolute. It need not exist yet. */
  treeDir: string;
  env: Environment;
}
