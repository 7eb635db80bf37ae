import { ProjectError } from "../model/errors.js";
import { oneOf } from "../model/output.js";
import type { ClientOptions } from "../project/open-client.js";
import type { SandboxLimits } from "../sandbox/engine/protocol.js";
import { has, milliseconds, positiveNumber, refuseWithout, valueOf, valuesOf, type Arguments } from "./arguments.js";
import { SANDBOX_FLAGS } from "./table/flags.js";

const LEAST_MEMORY_MIB = 16;

export function limitsOf(args: Arguments): Partial<SandboxLimits> {
  const bytes = (name: string, unit: number): number | undefined => {
    const count = positiveNumber(args, name);
    return count && Math.ceil(count * unit);
  };
  if ((positiveNumber(args, "max-memory") ?? Infinity) < LEAST_MEMORY_MIB)
    throw new ProjectError("usage", `The engine itself needs ${LEAST_MEMORY_MIB} MiB.`, "Raise --max-memory.");
  return {
    timeoutMs: milliseconds(args, "timeout"),
    memoryBytes: bytes("max-memory", 2 ** 20),
    stackBytes: bytes("max-stack", 1024),
    calls: positiveNumber(args, "max-calls"),
    outputBytes: bytes("max-output", 1024),
  };
}

export function policyOf(args: Arguments): ClientOptions {
  return {
    validate: true,
    confirm: valuesOf(args, "confirm"),
    audit: valueOf(args, "audit"),
    learn: has(args, "learn"),
  };
}

export function modeOf(args: Arguments): "tools" | "code" | "explore" | "build" {
  const mode = oneOf("--mode", valueOf(args, "mode") ?? "tools", ["tools", "code", "explore", "build"]);
  if (mode !== "code") refuseWithout(args, "--mode code", [SANDBOX_FLAGS, "learn", "max-scripts", "max-reply"]);
  if (mode !== "tools") refuseWithout(args, "--mode tools", ["compact"]);
  if (mode !== "explore") refuseWithout(args, "--mode explore", ["output-format"]);
  if (mode === "build" || mode === "explore") refuseWithout(args, "--mode tools or code", ["confirm", "audit"]);
  return mode;
}
