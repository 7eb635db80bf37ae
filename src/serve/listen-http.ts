import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { readAtMost } from "../platform/http-stream.js";
import { messageOf, ProjectError } from "../model/errors.js";
import { isJsonObject } from "../model/json.js";
import { LIMITS } from "../model/limits.js";
import { LegacySessions } from "./legacy-sessions.js";
import { serverFactory } from "./mcp-server.js";
import type { Service } from "./service.js";

export interface HttpOptions {
  port: number;
  host?: string | undefined;
  /** Names for the Host and Origin headers, beside those of loopback. */
  allowedHosts?: readonly string[];
  /** The bearer token that clients must send, and the variable that it comes from. */
  token: { variable: string; value: string | undefined };
  maxRequestBytes?: number | undefined;
  onListening(url: string): void;
}

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Serves until the signal aborts, and then until the requests in flight have ended. */
export async function listenOnHttp(service: Service, options: HttpOptions, stop: AbortSignal): Promise<void> {
  const { port, host = "127.0.0.1", maxRequestBytes = LIMITS.requestBytes } = options;
  const hostname = host.includes(":") ? `[${host}]` : host;
  const admits = guard(hostname, options);
  const sessions = new LegacySessions();
  const handler = createMcpHandler(serverFactory(service, sessions), { logger: {} });
  const answer = toNodeHandler(handler);

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const path = request.url?.split("?")[0];
    if (path === "/health")
      return void response.writeHead(stop.aborted ? 503 : 200).end(stop.aborted ? "draining\n" : "ok\n");
    if (!admits(request, response)) return;
    if (path !== "/mcp" && path !== "/") return refuse(response, 404, "The endpoint is /mcp.");
    if (request.method !== "POST") return refuse(response.setHeader("allow", "POST"), 405, "Only POST is served.");
    const body = await readAtMost(request.iterator({ destroyOnReturn: false }), maxRequestBytes);
    if (!body)
      return refuse(
        response.setHeader("connection", "close"),
        413,
        `A request may have ${maxRequestBytes} bytes at most.`,
      );
    const message: unknown = JSON.parse(new TextDecoder().decode(body));
    const session = request.headers["mcp-session-id"];
    if (isJsonObject(message) && message.method === "initialize")
      response.setHeader("mcp-session-id", sessions.idFor(message));
    else if (isJsonObject(message) && session && sessions.take(String(session), message))
      return void response.writeHead(202).end();
    await answer(request, response, message);
  };
  const server = createServer((request, response) => {
    response.on("close", () => stop.aborted && server.closeIdleConnections());
    route(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else if (error instanceof SyntaxError) refuse(response, 400, "The body is not JSON.", -32700);
      else refuse(response, 500, "The request could not be served.", -32603);
    });
  });
  // Longer than a load balancer's usual 60 s, so that it never sends on a connection that is just being closed.
  server.keepAliveTimeout = 75_000;
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new ProjectError(
      "usage",
      `Cannot listen on ${hostname}:${port}: ${messageOf(error)}`,
      "Choose another port, or 0 for any free one.",
    );
  });
  options.onListening(`http://${hostname}:${(server.address() as AddressInfo).port}/mcp`);

  if (!stop.aborted) await once(stop, "abort");
  const lastCall = setTimeout(() => server.closeAllConnections(), LIMITS.drainMs);
  await once(server.close(), "close");
  clearTimeout(lastCall);
  await handler.close();
}

function guard(
  hostname: string,
  { allowedHosts = [], token }: HttpOptions,
): (request: IncomingMessage, response: ServerResponse) => boolean {
  const isLoopback = LOOPBACK.includes(hostname) || /^127(\.\d+){3}$/.test(hostname);
  if (!isLoopback && !token.value)
    throw new ProjectError(
      "usage",
      `Anyone who can reach ${hostname} could call the tools.`,
      `Set ${token.variable} to a bearer token, or serve on loopback.`,
    );
  const names = [...LOOPBACK, hostname, ...allowedHosts.map(bareHostname)];
  const checks = [hostHeaderValidation(names), originValidation(names)];
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return (request, response) => {
    if (!checks.every((check) => check(request, response))) return false;
    const given = /^Bearer +(.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    if (!token.value || timingSafeEqual(hash(given), hash(token.value))) return true;
    refuse(response.setHeader("www-authenticate", "Bearer"), 401, "The bearer token is missing or wrong.");
    return false;
  };
}

/** The guards compare names alone, and people write a scheme or a port too. */
function bareHostname(given: string): string {
  const hostname = URL.parse(given.includes("://") ? given : `http://${given}`)?.hostname;
  if (hostname && !hostname.includes("*")) return hostname;
  throw new ProjectError(
    "usage",
    `--allow-host cannot be ${JSON.stringify(given)}.`,
    "Give one name, such as mcp.example.com.",
  );
}

function refuse(response: ServerResponse, status: number, message: string, code = -32000): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }));
}
