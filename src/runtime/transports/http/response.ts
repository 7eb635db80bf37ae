import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { unescape } from "node:querystring";
import { bodyKind, isDefaultLabel, type HttpBinding } from "../../../model/http.js";
import { isJsonObject, listOr, type Json, type JsonObject } from "../../../model/json.js";
import { markOf } from "../../../schema/marks.js";
import { parseJson } from "../../../model/parse-json.js";
import { oneLine, shorten } from "../../../model/text.js";
import { decodeResponse } from "../../../platform/decode-response.js";
import type { HttpResponse } from "./message.js";

export interface DecodedBody {
  value: unknown;
  /** Absent where the body is empty or not text. */
  text?: string;
  /** It is labelled or declared as JSON and is not, so `value` is its text or its bytes. */
  isMalformed?: boolean;
}

/** What the description says of a response. */
export interface Declared extends Pick<HttpBinding, "accept" | "otherTypes"> {
  output?: Json | undefined;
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
  const text = clean(decodeResponse(bytes, type));
  if (kind !== "json") return { value: text, text };
  try {
    return { value: text.trim() === "" ? undefined : parseJson(text), text };
  } catch {
    return { value: text, text, isMalformed: declared !== undefined };
  }
}

/** Like {@link decodeBody}, but it also parses a body that is declared as JSON and labelled as something else. */
export function decodeDeclared(
  response: HttpResponse,
  declared: Declared,
  clean?: (text: string) => string,
): DecodedBody {
  const { bytes, headers } = response;
  const asLabelled = decodeBody(response, declared.accept, clean);
  const label = headers["content-type"] ?? "";
  if (asLabelled.value === undefined || !isMislabelled(essenceOf(label), declared)) return asLabelled;
  const choices = choicesOf(declared.output);
  // Descriptions often give a download the JSON media type that the rest of the API produces.
  const isDownload =
    declared.output === undefined
      ? asLabelled.value instanceof File
      : choices.some((choice) => markOf(choice) === "blob");
  if (isDownload) return asLabelled;
  if (asLabelled.text === undefined && !isUtf8(bytes)) return { ...asLabelled, isMalformed: true };
  const asJson = decodeBody(
    { ...response, headers: { "content-type": label.replace(/^[^;]*/, "application/json") } },
    "",
    clean,
  );
  // Where the result is a string, servers send it bare, and a text such as 123 must not become a number.
  const isString = choices.length > 0 && choices.every(({ type }) => [type].flat().includes("string"));
  if (isString && label !== "" && (asJson.isMalformed || typeof asJson.value !== "string")) return asLabelled;
  return asJson.isMalformed ? { ...asLabelled, isMalformed: true } : asJson;
}

function isMislabelled(label: string, { accept = "", otherTypes = [], output }: Declared): boolean {
  const types = [...accept.split(","), ...otherTypes].map(essenceOf).filter(Boolean);
  if (!isDefaultLabel(label) || types.includes(label)) return false;
  // With no label, a text type among those that we asked for is as likely as JSON.
  if (label === "") return accept.split(",").every((type) => bodyKind(type) === "json");
  // A wildcard with a structured schema is how some generators write JSON.
  const isStructured = choicesOf(output).some(({ type }) => ![type].flat().includes("string"));
  return types.some((type) => bodyKind(type) === "json" || (type === "*/*" && isStructured));
}

function essenceOf(mediaType: string): string {
  return mediaType.replace(/;.*/s, "").trim().toLowerCase();
}

/** The alternatives of a schema, without those for an empty result. */
function choicesOf(schema: Json | undefined): JsonObject[] {
  if (!isJsonObject(schema) || markOf(schema) === "void" || schema.type === "null") return [];
  return schema.anyOf ? listOr(schema.anyOf).flatMap(choicesOf) : [schema];
}

/** Gives the status and the server's message on one short line. */
export function failureWords({ status, headers }: HttpResponse, { text = "" }: DecodedBody): string {
  const head = text.slice(0, 20 * SHOWN_CHARACTERS);
  const title = /html/i.test(headers["content-type"] ?? "") ? /<title>([^<]+)/i.exec(head)?.[1] : undefined;
  const words = shorten(oneLine(title ?? head), SHOWN_CHARACTERS);
  return `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim() + (words && `: ${words}`);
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
