import type { Arguments } from "../arguments.js";
import type { FlagGroup } from "./flags.js";

export interface Command {
  /** What follows the command's name. */
  usage: string;
  summary: string;
  /** The least and the most positional arguments. */
  takes: [number, number];
  groups: FlagGroup[];
  examples: string[];
  /** Loaded on demand, so that `--help` and each command pay for their own libraries alone. `run` gives the exit code. */
  load(): Promise<{ run(args: Arguments): Promise<number> }>;
}

export function usageOf(name: string, { usage }: Command): string {
  return ["mcp-project", name, usage].filter(Boolean).join(" ");
}
