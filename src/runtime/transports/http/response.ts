import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { unescape } from "node:querystring";
import { bodyKind } from "../../../model/http.js";
import { parseJson } from "../../../model/parse-json.js";
import { oneLine, shorten } from "../../../model/text.js";
import type { HttpResponse } from "./message.js";

export interface DecodedBody {
  value: unknown;
  /** Absent where the body is empty or not text. */
  text?: string;
  /** It is labelled as JSON and is not, so `value` is its text. */
  isMalformed?: boolean;
}

const SHOWN_CHARACTERS = 1000;

export function isSuccess({ status }: HttpResponse): boolean {
  return status >= 200 && status < 300;
}

/** Turns a body into a call's result. `expected` replaces a missing Content-Type. `clean` edits text before parsing. */
export function decodeBody(response: HttpResponse, expected = "", clean = (text: string) => text): DecodedBody {
  const { bytes, headers } = response;
  if (bytes.length === 0) return { value: undefined };
  const declared = headers["content-type"];
  const type = declared ?? (isUtf8(bytes) ? (expected.split(",")[0] ?? "") : "");
  const kind = bodyKind(type);
  if (kind === "binary" || kind === "multipart") {
    const name = fileName(headers["content-disposition"] ?? "");
    return { value: name ? new File([bytes], name, { type }) : new Blob([bytes], { type }) };
  }
  const text = clean(decodeText(bytes, type));
  if (kind !== "json") return { value: text, text };
  try {
    return { value: text.trim() === "" ? undefined : parseJson(text), text };
  } catch {
    return { value: text, text, isMalformed: declared !== undefined };
  }
}

/** Gives the status and the server's message on one short line. */
export function failureWords({ status, headers }: HttpResponse, { text = "" }: DecodedBody): string {
  const head = text.slice(0, 20 * SHOWN_CHARACTERS);
  const title = /html/i.test(headers["content-type"] ?? "") ? /<title>([^<]+)/i.exec(head)?.[1] : undefined;
  const words = shorten(oneLine(title ?? head), SHOWN_CHARACTERS);
  return `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim() + (words && `: ${words}`);
}

function decodeText(bytes: Uint8Array, type: string): string {
  try {
    return new TextDecoder(/;\s*charset="?([\w:.-]+)/i.exec(type)?.[1]).decode(bytes);
  } catch {
    // The charset is not a standard one, such as utf8mb4.
    return new TextDecoder().decode(bytes);
  }
}

/** Reads Content-Disposition (RFC 6266). Folders are dropped, because scripts write files under this name. */
function fileName(disposition: string): string | undefined {
  const extended = /\bfilename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /\bfilename=(?:"([^"]*)"|([^;\s]+))/i.exec(disposition) ?? [];
  const name = oneLine(extended ? unescape(extended) : (quoted ?? bare ?? ""))
    .split(/[\\/]/)
    .at(-1);
  return name?.replace(/^\.+$/, "") || undefined;
}
