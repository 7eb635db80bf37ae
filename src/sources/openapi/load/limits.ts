import { ProjectError } from "../../../model/errors.js";
import { LIMITS, tooDeep } from "../../../model/limits.js";
import { counted } from "../../../model/text.js";

/** Counts what one source has read over all its files, and throws when a limit is exceeded. */
export class Budget {
  #bytes = 0;
  #files = 0;
  #aliased = 0;

  spendBytes(count: number, name: string): void {
    this.#bytes += count;
    if (this.#bytes <= LIMITS.documentBytes) return;
    const reason = `${name} takes the description past ${LIMITS.documentBytes / 2 ** 20} MiB, the limit on its size.`;
    throw new ProjectError("limit", reason, "Split the API into parts, and give each an --openapi of its own.");
  }

  spendFile(name: string): void {
    if (++this.#files <= LIMITS.documentFiles) return;
    const reason = `${name} takes the description past the limit of ${counted(LIMITS.documentFiles, "file")}.`;
    throw new ProjectError("limit", reason, "Name the document itself, or bundle its files into one.");
  }

  spendAliased(count: number, name: string): void {
    this.#aliased += count;
    if (this.#aliased <= LIMITS.aliasedValues) return;
    const reason = `The YAML aliases of ${name} expand past the limit of ${counted(LIMITS.aliasedValues, "value")}.`;
    throw new ProjectError("limit", reason, "Share large parts with $ref, which is not expanded.");
  }
}

export function documentTooDeep(name: string): ProjectError {
  return tooDeep(name, LIMITS.documentDepth, "Move the inner schemas to components and refer to them with $ref.");
}
