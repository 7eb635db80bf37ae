import { STATUS_CODES } from "node:http";
import { messageOf, ProjectError, systemCodeOf } from "../../../model/errors.js";
import { REDIRECT_STATUSES } from "../../../model/http.js";
import { LIMITS } from "../../../model/limits.js";
import type { Allowance } from "./limits.js";

const ACCEPT = "application/json, application/yaml;q=0.9, */*;q=0.8";

export interface DownloadOptions {
  /** For messages. Holds no secret. */
  name: string;
  headers: Record<string, string>;
  /** The only origin that is sent the headers. */
  headerOrigin: string;
  /** Whether a redirect may leave the origin of the first request. */
  mayLeave: boolean;
  timeoutMs: number;
  allowance: Allowance;
}

export type Download = { bytes: Uint8Array; url: URL } | "missing" | "elsewhere";

export async function download(start: URL, options: DownloadOptions): Promise<Download> {
  const { name, timeoutMs } = options;
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return await follow(start, signal, options);
  } catch (error) {
    if (error instanceof ProjectError) throw error;
    if (signal.aborted) {
      const reason = `${name} timed out: it did not arrive within ${timeoutMs / 1000} s.`;
      throw new ProjectError("unreachable", reason, "Try again, or save the document and pass the file.");
    }
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const reason = `${name} could not be reached (${systemCodeOf(cause) ?? messageOf(cause)}).`;
    throw new ProjectError("unreachable", reason, "Check the address, and that the server is running.");
  }
}

/** fetch would carry every header but Authorization and Cookie to another origin, so redirects are ours to follow. */
async function follow(start: URL, signal: AbortSignal, options: DownloadOptions): Promise<Download> {
  const { name, headerOrigin, mayLeave, allowance } = options;
  let url = start;
  let isTrusted = true;
  for (let hop = 0; hop <= LIMITS.httpRedirects; hop++) {
    isTrusted &&= url.origin === headerOrigin;
    const headers = new Headers(isTrusted ? options.headers : {});
    if (!headers.has("accept")) headers.set("accept", ACCEPT);
    const response = await fetch(url, { headers, signal, redirect: "manual" });
    if (response.ok) {
      const chunks: Uint8Array[] = [];
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        allowance.spendBytes(chunk.length, name);
        chunks.push(chunk);
      }
      return { bytes: Buffer.concat(chunks), url };
    }
    await response.body?.cancel();
    const { status } = response;
    if (status === 404 || status === 410) return "missing";
    const location = response.headers.get("location");
    if (!REDIRECT_STATUSES.has(status) || location === null) throw refusal(status, name, isTrusted);
    url = new URL(location, url);
    url.username = url.password = url.hash = "";
    if (!/^https?:$/.test(url.protocol) || (!mayLeave && url.origin !== start.origin)) return "elsewhere";
  }
  const reason = `${name} redirects more than ${LIMITS.httpRedirects} times.`;
  throw new ProjectError("unreachable", reason, "Give the address of the document itself.");
}

function refusal(status: number, name: string, isTrusted: boolean): ProjectError {
  const reason = `${name} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}.`;
  if (status !== 401 && status !== 403)
    return new ProjectError("unreachable", reason, "Check the address, or try later.");
  const mend = isTrusted
    ? "Pass valid credentials, as in --header 'Authorization: Bearer ${TOKEN}'."
    : "It redirected to another origin, where headers are not sent. Give the final address.";
  return new ProjectError("unauthorized", reason, mend);
}
