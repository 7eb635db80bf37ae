import { ProjectError } from "../../../model/errors.js";
import { isHeaderName } from "../../../model/http.js";

export type Pair = [name: string, value: string];

export interface HttpRequest {
  method: string;
  url: string;
  /** Named in lower case. */
  headers: Record<string, string>;
  /** A Blob can be sent again, and a large file need not be held in memory. */
  body?: Blob | undefined;
  /** Credentials for the query, not yet encoded. They stand apart from `url` so that a redirect can leave them behind. */
  queryKeys?: Pair[];
}

export interface HttpResponse {
  status: number;
  /** Named in lower case. */
  headers: Record<string, string>;
  /** No longer compressed. */
  bytes: Uint8Array;
  /** The other origin that a redirect led to, if any. */
  strayedTo?: string | undefined;
}

// RFC 9110, section 5.5.
const FIELD_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** A fault in a call's arguments, found before anything is sent. */
export function badArgument(reason: string, mend: string): ProjectError {
  return new ProjectError("usage", reason, mend);
}

/** Messages never quote the value, which may be a secret. */
export function setHeader(headers: Record<string, string>, name: string, value: string): void {
  if (!isHeaderName(name)) {
    throw badArgument(`HTTP does not allow a header named ${JSON.stringify(name)}.`, "Mend the API's description.");
  }
  if (!FIELD_VALUE.test(value)) {
    const reason = `The value for the header ${name} holds a control character or one outside Latin-1.`;
    throw badArgument(reason, "Remove it, or encode the value as the API asks.");
  }
  headers[name.toLowerCase()] = value;
}

export function addCookie(headers: Record<string, string>, [name, value]: Pair): void {
  if (/[^!-~]|[;=]/.test(name) || /[^ -~]|;/.test(value)) {
    const reason = `The cookie ${JSON.stringify(name)} holds a semicolon or a character outside printable ASCII.`;
    throw badArgument(reason, "Remove it, or encode the value as the API asks.");
  }
  headers.cookie = headers.cookie ? `${headers.cookie}; ${name}=${value}` : `${name}=${value}`;
}
