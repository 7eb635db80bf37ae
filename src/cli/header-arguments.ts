import { ProjectError } from "../model/errors.js";
import { isHeaderName } from "../model/http.js";

export function parseHeaders(lines: readonly string[]): Record<string, string> {
  const seen = new Set<string>();
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^\s*([^\s:]+)\s*:(.*)$/s.exec(line) ?? [];
      // The line is not quoted back: it may be a bare secret.
      if (!name || !isHeaderName(name) || value === undefined)
        throw new ProjectError(
          "usage",
          "A --header is not of the form Name: value.",
          "Write it as --header 'X-Api-Key: ${API_KEY}'.",
        );
      if (seen.has(name.toLowerCase()))
        throw new ProjectError("usage", `The header ${name} was given twice.`, "Give it once.");
      if (!value.trim() || (/authorization$/i.test(name) && /^(bearer|basic)$/i.test(value.trim()))) {
        throw new ProjectError(
          "usage",
          `The header ${name} has no value.`,
          "If the shell expanded an unset variable there, set it.",
        );
      }
      seen.add(name.toLowerCase());
      return [name, value.trim()];
    }),
  );
}
