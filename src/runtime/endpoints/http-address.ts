import { unescape } from "node:querystring";
import { ProjectError } from "../../model/errors.js";
import { isHeaderName } from "../../model/http.js";

export interface HttpAddress {
  url: string;
  headers: Record<string, string>;
}

/** The characters of RFC 9110, section 5.5, except the invisible ones that come with pasted text. */
const HEADER_VALUE = /^[\t\x20-\x7e\xa1-\xff]*$/;

/**
 * Checks an expanded URL and its headers early, because Node's own errors would quote them and so show secrets.
 * `user:password@` becomes a Basic header, so that the URL itself holds no password.
 */
export function httpAddress(address: HttpAddress, subject: string): HttpAddress {
  const url = URL.canParse(address.url) ? new URL(address.url) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    const fix = "Write it in full, with http:// or https://, and percent-encode a password's punctuation.";
    throw new ProjectError("bad-input", `The URL of ${subject} is not a valid http:// or https:// address.`, fix);
  }
  const headers = new Map<string, [string, string]>();
  for (const [name, value] of Object.entries(address.headers)) {
    if (headers.has(name.toLowerCase())) {
      throw new ProjectError("bad-input", `The header ${name} of ${subject} is given twice.`, "Keep one.");
    }
    headers.set(name.toLowerCase(), [name, checkHeader(name, value.trim(), subject)]);
  }
  if (url.username || url.password) {
    if (headers.has("authorization")) {
      const reason = `The URL of ${subject} holds a user name, and an Authorization header is given too.`;
      throw new ProjectError("bad-input", reason, "Keep one: only one can be sent.");
    }
    const credentials = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString("base64");
    headers.set("authorization", ["Authorization", `Basic ${credentials}`]);
    url.username = url.password = "";
  }
  return { url: url.href, headers: Object.fromEntries(headers.values()) };
}

function checkHeader(name: string, value: string, subject: string): string {
  if (!isHeaderName(name)) {
    // The name is not quoted, because a wrong name most often holds the secret value too.
    const fix = 'A name has no spaces or colons, as in "Authorization: Bearer ${TOKEN}".';
    throw new ProjectError("bad-input", `A header of ${subject} has a name that HTTP does not allow.`, fix);
  }
  if (!HEADER_VALUE.test(value)) {
    const reason = `The header ${name} of ${subject} holds a line break, a no-break space or a character outside Latin-1.`;
    throw new ProjectError("bad-input", reason, "Check the value, or its variable, for what was pasted along with it.");
  }
  return value;
}
