import { setTimeout as sleep } from "node:timers/promises";
import { ProjectError } from "../../../model/errors.js";
import { REDIRECT_STATUSES } from "../../../model/http.js";
import { LIMITS } from "../../../model/limits.js";
import { exchange, isRepeatable, type ExchangeLimits } from "./exchange.js";
import type { HttpRequest, HttpResponse } from "./message.js";
import { withoutQueryKeys } from "./url.js";

export interface SendOptions extends ExchangeLimits {
  /** Whether the call's time limits leave room for a wait. If not, the refusal says more than a time-out would. */
  mayWait?: (ms: number) => boolean;
  /** For a request whose body holds a credential: a redirect to another origin is returned, not followed. */
  staysInOrigin?: boolean;
}

/** Any other header may be a credential, whatever its name. */
const HARMLESS_HEADER = /^(accept(-encoding|-language)?|content-(type|encoding|language)|range|user-agent)$/;

/** Sends a request, follows its redirects, and repeats it where the server asks for that and a repeat is safe. */
export async function send(first: HttpRequest, options: SendOptions): Promise<HttpResponse> {
  let request = first;
  let strayedTo: string | undefined;
  let redirects = 0;
  let retries = 0;
  for (;;) {
    const response = await exchange(request, options).catch((error: unknown) => {
      throw redirects > 0 && !isRepeatable(first) ? afterRedirect(error) : error;
    });
    const wait = retries < LIMITS.httpRetries && isRepeatable(request) ? retryDelay(response, Date.now()) : undefined;
    if (wait !== undefined && wait <= LIMITS.httpRetryWaitMs && (options.mayWait?.(wait) ?? true)) {
      retries++;
      await sleep(wait, undefined, { signal: options.signal });
      continue;
    }
    const target = redirectTarget(request, response);
    const leaves = target?.origin !== new URL(request.url).origin;
    if (!target || (leaves && options.staysInOrigin)) return { ...response, strayedTo };
    if (++redirects > LIMITS.httpRedirects) {
      const reason = `The server redirected more than ${LIMITS.httpRedirects} times.`;
      throw new ProjectError("call-failed", reason, "Check the base URL.");
    }
    request = redirected(request, response.status, target.href);
    if (leaves) {
      request = withoutCredentials(request);
      strayedTo = target.origin;
    }
    if (strayedTo) request.url = withoutQueryKeys(request.url, first.queryKeys ?? []);
  }
}

/** RFC 9110, section 10.2.3: seconds, or a date. */
function retryDelay({ status, headers }: Pick<HttpResponse, "status" | "headers">, now: number): number | undefined {
  const after = headers["retry-after"];
  if ((status !== 429 && status !== 503) || after === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(after)) return Number(after) * 1000;
  // The server's own clock, where it tells it, since ours may differ.
  const ms = /^[a-z]{3}/i.test(after) ? Date.parse(after) - (Date.parse(headers.date ?? "") || now) : NaN;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function redirectTarget({ url }: HttpRequest, { status, headers: { location } }: HttpResponse): URL | undefined {
  if (!REDIRECT_STATUSES.has(status) || location === undefined) return undefined;
  // Node reads a header as Latin-1, and servers write this one in UTF-8.
  const reference = Buffer.from(location, "latin1").toString();
  if (!URL.canParse(reference, url)) return undefined;
  const target = new URL(reference, url);
  target.username = target.password = "";
  return /^https?:$/.test(target.protocol) ? target : undefined;
}

/** The method changes as in the Fetch standard's "HTTP-redirect fetch". */
function redirected(request: HttpRequest, status: number, url: string): HttpRequest {
  const { method } = request;
  const becomesGet = status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
  if (!becomesGet) return { ...request, url };
  const headers = keepHeaders(request, (name) => !name.startsWith("content-"));
  return { ...request, url, method: "GET", headers, body: undefined };
}

function withoutCredentials(request: HttpRequest): HttpRequest {
  return { ...request, headers: keepHeaders(request, (name) => HARMLESS_HEADER.test(name)), queryKeys: [] };
}

function keepHeaders({ headers }: HttpRequest, keeps: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => keeps(name)));
}

/** "Unreachable" would invite a repeat, though the first server did get the request. */
function afterRedirect(error: unknown): unknown {
  if (!(error instanceof ProjectError) || error.code !== "unreachable") return error;
  return new ProjectError("call-failed", `${error.reason} A redirect led there, so the call may have had its effect.`);
}
