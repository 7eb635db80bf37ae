/** Ordered from the most serious to the least. */
export const SEVERITIES = ["breaking", "review", "compatible"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** One difference between two versions of a server. */
export interface Change {
  severity: Severity;
  server: string;
  /** The tool's wire name before the change. It is absent when the server itself changed. */
  tool?: string;
  /** The part of the tool that changed, such as `input.filter.tags[]`. */
  path?: string;
  /** The path of that part within a definition that several tools share, such as `User.email`. */
  shared?: string;
  /** What happened to it, such as "is now required". */
  what: string;
  renamedTo?: string;
  /** The old text, when a text changed. `after` is the new one. */
  before?: string;
  after?: string;
  /** With `--used-by`: each `file:line` that uses the tool. */
  usedAt?: string[];
}
