/** An API that is called directly. Strings may hold `${VAR}` placeholders and never a secret. */
export interface HttpConnection {
  kind: "http";
  /** Absent where the source names no absolute one. The variable `<SERVER>_BASE_URL` overrides it. */
  baseUrl?: string;
  /** Sent with every request to the base URL's origin, and to no other. */
  headers?: Record<string, string>;
  /** By the name that operations know each by. */
  auth?: Record<string, AuthScheme>;
}

/** A way to prove who calls. Its values are read from the environment at call time. */
export type AuthScheme =
  /** `Authorization: <prefix> <value>`. The prefix defaults to Bearer. */
  | { type: "token"; variable: string; prefix?: string }
  /** The variable holds `user:password`. */
  | { type: "basic"; variable: string }
  | { type: "key"; variable: string; in: "header" | "query" | "cookie"; name: string }
  /** The variable holds an access token. Without it, `<variable>_CLIENT_ID` and `_CLIENT_SECRET` fetch one. */
  | { type: "client-credentials"; variable: string; tokenUrl: string };

export interface HttpBinding {
  kind: "http";
  /** In upper case. */
  method: string;
  /** With `{name}` placeholders, as OpenAPI writes it. */
  path: string;
  /** Where this operation has a server of its own. A relative one resolves against the connection's. */
  baseUrl?: string;
  parameters?: HttpParameter[];
  body?: HttpBody;
  /** The Accept header. */
  accept?: string;
  /** Alternatives, each a map of scheme name to OAuth scopes. An empty map means that none is needed. */
  security?: Record<string, string[]>[];
  /** Schemes that stand for credentials declared as plain parameters, and whether each is required. */
  credentials?: Record<string, boolean>;
}

export type ParameterStyle =
  | "simple"
  | "label"
  | "matrix"
  | "form"
  | "cookie"
  | "spaceDelimited"
  | "pipeDelimited"
  | "tabDelimited"
  | "deepObject";

/** How a value is written. What is absent takes OpenAPI's default for the place. */
export interface Serialisation {
  style?: ParameterStyle;
  explode?: boolean;
  allowReserved?: boolean;
  /** The value is written as this media type, and not by a style. */
  mediaType?: string;
}

export interface HttpParameter extends Serialisation {
  in: "path" | "query" | "querystring" | "header" | "cookie";
  /** On the wire. */
  name: string;
  /** In the input, where that differs from `name`. */
  key?: string;
}

export interface HttpBody {
  mediaType: string;
  /** In the input, where that is not `body`. */
  key?: string;
  required?: boolean;
  /** For the fields of a form or a multipart body. */
  encoding?: Record<string, Serialisation>;
}

export type BodyKind = "json" | "form" | "multipart" | "text" | "binary";

/** Decides both a body's type and its encoding, so that the two always agree. */
export function bodyKind(mediaType: string): BodyKind {
  const essence = mediaType.split(";")[0]?.trim().toLowerCase() ?? "";
  if (/[/+]json$/.test(essence)) return "json";
  if (essence === "application/x-www-form-urlencoded") return "form";
  if (essence.startsWith("multipart/")) return "multipart";
  return /^text\/|[/+](xml|(x-)?yaml|(x-)?ndjson|jsonl|json-seq|javascript|graphql|sql|jwt)$/.test(essence)
    ? "text"
    : "binary";
}

/** Those for which an OpenAPI path item has a field. */
export const OPERATION_METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

export const REDIRECT_STATUSES: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);

/** RFC 9110, section 5.1. */
export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}
