export interface SandboxLimits {
  /** Wall-clock time, less any discard waiting for the user. */
  timeoutMs: number;
  memoryBytes: number;
  stackBytes: number;
  calls: number;
  /** The size of the logs and the result together. */
  outputBytes: number;
}

export const DEFAULT_LIMITS: SandboxLimits = {
  timeoutMs: 60_000,
  memoryBytes: 128 * 1024 * 1024,
  stackBytes: 512 * 1024,
  calls: 200,
  outputBytes: 8 * 1024 * 1024,
};

/** Only text passes into and out of the engine, so values are sent as JSON. */
export type ToWorker = { kind: "run"; program: string; names: string[] } | { kind: "settle"; id: number; json: string };

export type FromWorker =
  | { kind: "call"; id: number; name: string; json: string }
  | { kind: "log"; text: string }
  /** `discard` means that the worker must not run another script. */
  | { kind: "end"; json?: string; error?: string; discard: boolean };

export function limitMessage(limit: keyof SandboxLimits, limits: SandboxLimits): string {
  const size = (bytes: number): string =>
    bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`;
  const phrases = {
    timeoutMs: `time limit of ${limits.timeoutMs / 1000} s`,
    memoryBytes: `memory limit of ${size(limits.memoryBytes)}`,
    stackBytes: `stack limit of ${size(limits.stackBytes)}`,
    calls: `limit of ${limits.calls} calls`,
    outputBytes: `output limit of ${size(limits.outputBytes)}`,
  };
  return `The script passed its ${phrases[limit]} and was stopped.`;
}
