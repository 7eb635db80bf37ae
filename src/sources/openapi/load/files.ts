import { readFileSync, statSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, ProjectError, systemCodeOf, type Warn } from "../../../model/errors.js";
import type { Json } from "../../../model/json.js";
import { LIMITS } from "../../../model/limits.js";
import { decodeText } from "../../../model/text.js";
import { Allowance } from "./limits.js";
import { parseText } from "./parse-text.js";
import { survey } from "./survey.js";

export interface LoadOptions {
  headers?: Record<string, string>;
  timeoutMs?: number;
  /** The source, for messages. Holds no secret. */
  label: string;
  warn: Warn;
  /** Told of each local file and folder before it is read. */
  onRead?: (path: string) => void;
}

export interface ParsedFile {
  /** Where it was found, after redirects. */
  url: URL;
  /** For messages. */
  name: string;
  /** Shared by all who read the file, so never changed. */
  value: Json;
  pointersOnly: boolean;
}

/** `elsewhere` is a file that only a redirect to another origin would give. */
export type Found = ParsedFile | "missing" | "elsewhere";

/** The files of one source, each read once and all within one allowance. */
export class DocumentFiles {
  readonly allowance = new Allowance();
  readonly #found = new Map<string, Found>();
  readonly #start: URL;
  readonly #options: LoadOptions;

  /** `start` is what the user named. A folder's ends in a slash. */
  constructor(start: URL, options: LoadOptions) {
    this.#start = start;
    this.#options = options;
  }

  async read(url: URL): Promise<Found> {
    const found = this.#found.get(url.href) ?? (await this.#load(url));
    this.#found.set(url.href, found);
    return found;
  }

  /** As the user would write it, given how they wrote the source. */
  nameOf(url: URL): string {
    const start = this.#start;
    const { label } = this.#options;
    if (url.href === start.href) return label;
    if (url.protocol !== "file:") return `${posix.relative(new URL(".", start).pathname, url.pathname)} (of ${label})`;
    const path = relative(fileURLToPath(new URL(".", start)), fileURLToPath(url));
    return join(start.href.endsWith("/") ? label : dirname(label), path);
  }

  async #load(url: URL): Promise<Found> {
    const { allowance } = this;
    const { headers = {}, timeoutMs = LIMITS.connectTimeoutMs, warn } = this.#options;
    const name = this.nameOf(url);
    const isStart = url.href === this.#start.href;
    allowance.spendFile(name);
    const request = { name, headers, headerOrigin: this.#start.origin, mayLeave: isStart, timeoutMs, allowance };
    const content =
      url.protocol === "file:"
        ? this.#readLocal(url, name)
        : await (await import("./download.js")).download(url, request);
    if (typeof content === "string") return content;
    const value = await parseText(decodeText(content.bytes, name), { name, allowance, warn });
    return { url: content.url, name, value, ...survey(value, name) };
  }

  #readLocal(url: URL, name: string): { bytes: Uint8Array; url: URL } | "missing" {
    try {
      this.#options.onRead?.(fileURLToPath(url));
      const stats = statSync(url);
      // A device or a pipe may never end.
      if (!stats.isFile()) throw new ProjectError("bad-input", `${name} is not a regular file.`, "Name a saved file.");
      this.allowance.spendBytes(stats.size, name);
      return { bytes: readFileSync(url), url };
    } catch (error) {
      if (error instanceof ProjectError) throw error;
      const code = systemCodeOf(error);
      if (code === "ENOENT" || code === "ENOTDIR") return "missing";
      throw unreadable(name, error);
    }
  }
}

export function unreadable(name: string, error: unknown): ProjectError {
  const reason = `${name} cannot be read (${systemCodeOf(error) ?? messageOf(error)}).`;
  return new ProjectError("bad-input", reason, "Check the path and its permissions.");
}
