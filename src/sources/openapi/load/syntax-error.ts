import { ProjectError } from "../../../model/errors.js";

export function syntaxError(name: string, format: "JSON" | "YAML", position: string, fault: string): ProjectError {
  const reason = `${name} has a ${format} syntax error at ${position}: ${fault}.`;
  return new ProjectError("bad-input", reason, "Mend it there and try again.");
}
