import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import { messageOf, ProjectError } from "../../model/errors.js";
import { oneLine, shorten } from "../../model/text.js";
import type { Environment, HttpEndpoint } from "../../model/endpoint.js";
import { unlessAborted } from "../../platform/deadlines.js";
import { redact } from "../../secrets/redact.js";
import { LoginStore, loginUrl, renewalTime, type Login } from "./login-store.js";
import { oauthFetch } from "./oauth-fetch.js";

export interface LoginOptions {
  env: Environment;
  scope?: string | undefined;
  clientId?: string | undefined;
  clientMetadataUrl?: string | undefined;
  port?: number | undefined;
  /** Sends the user to the address. If the browser cannot reach the callback, pass its redirect to `offer`. */
  visit(address: string, callback: Callback): void;
}

export interface Callback {
  url: string;
  /** Resolves to the query of the first redirect that carries this login's `state` parameter. */
  arrived: Promise<URLSearchParams>;
  /** Takes a redirect address that the user pasted, and says whether it belongs to this login. */
  offer(address: string): boolean;
  close(): void;
}

const WAIT_MINUTES = 10;

/** Runs the authorization code flow with PKCE. An earlier login stays as it is until the new one has its tokens. */
export async function logIn(endpoint: HttpEndpoint, options: LoginOptions): Promise<Login> {
  const { env, clientId, clientMetadataUrl } = options;
  const store = new LoginStore(endpoint.url, env);
  const earlier = store.read();
  const state = randomUUID();
  const callback = await listenForCallback(options.port, earlier, state);
  const secret = env.MCP_PROJECT_CLIENT_SECRET;
  // A client registration is valid for one redirect address only. The SDK itself drops one from another issuer.
  const kept =
    !clientMetadataUrl && earlier?.redirectUrl === callback.url && !earlier.isClientRefused
      ? earlier.client
      : undefined;
  const draft: Partial<Login> = {
    client: clientId ? { client_id: clientId, ...(secret && { client_secret: secret }) } : kept,
  };
  let verifier = "";
  const provider: OAuthClientProvider = {
    redirectUrl: callback.url,
    clientMetadataUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: "mcp-project",
      redirect_uris: [callback.url],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state,
    clientInformation: () => draft.client,
    saveClientInformation: (client) => void (draft.client = client),
    tokens: () => undefined,
    saveTokens: (tokens) => void (draft.tokens = tokens),
    saveCodeVerifier: (value) => void (verifier = value),
    codeVerifier: () => verifier,
    saveResourceUrl: (resource) => void (draft.resource = resource),
    saveDiscoveryState: (discovery) => void (draft.discovery = discovery),
    discoveryState: () => draft.discovery,
    redirectToAuthorization(address) {
      if (!/^https?:$/.test(address.protocol)) throw new Error("the server named a login page that is not on the web");
      options.visit(address.href, callback);
    },
  };
  try {
    const { resourceMetadataUrl, scope: suggested } = extractWWWAuthenticateParams(await requestWithoutToken(endpoint));
    const scope = options.scope ? computeScopeUnion(earlier?.tokens.scope, options.scope) : suggested;
    const request = { serverUrl: endpoint.url, resourceMetadataUrl, scope, fetchFn: oauthFetch };
    await auth(provider, request);
    const query = await unlessAborted(callback.arrived, AbortSignal.timeout(WAIT_MINUTES * 60_000)).catch(() => {
      throw new Error(`nobody logged in within ${WAIT_MINUTES} minutes`);
    });
    const authorizationCode = query.get("code");
    if (!authorizationCode)
      throw new Error(
        `the server answered ${query.get("error")}: ${query.get("error_description") ?? "no reason given"}`,
      );
    await auth(provider, { ...request, authorizationCode, iss: query.get("iss") ?? undefined });
    const { tokens } = draft as Login;
    const login = {
      ...draft,
      url: loginUrl(endpoint.url),
      redirectUrl: callback.url,
      tokens: { ...tokens, scope: tokens.scope ?? scope },
      renewAt: renewalTime(tokens),
      loggedInAt: Date.now(),
    } as Login;
    await store.locked(() => store.write(login));
    return login;
  } catch (error) {
    if (error instanceof ProjectError) throw error;
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    const words = shorten(oneLine(redact(messageOf(cause), [...endpoint.secrets, secret ?? "", verifier])), 400);
    const fix = /registration/i.test(words)
      ? "Register a client with the provider, and give it with --client-id and --port."
      : "Check that the server is up and uses OAuth. One that takes a fixed token needs --header.";
    throw new ProjectError("unauthorized", `Cannot log in to ${endpoint.label}: ${words}`, fix);
  } finally {
    callback.close();
  }
}

/** Listens for the browser's redirect. It prefers the earlier login's port, so that the registration stays valid. */
async function listenForCallback(
  port: number | undefined,
  earlier: Login | undefined,
  state: string,
): Promise<Callback> {
  let deliver: (query: URLSearchParams) => void;
  const arrived = new Promise<URLSearchParams>((resolve) => (deliver = resolve));
  const offer = (address: string): boolean => {
    const query = URL.parse(address.trim(), "http://127.0.0.1")?.searchParams;
    if (query?.get("state") !== state) return false;
    deliver(query);
    return true;
  };
  const server = createServer((request, response) => {
    const isOurs = offer(request.url ?? "");
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" });
    response.end(
      isOurs
        ? "You can close this page and go back to the terminal.\n"
        : "This is not the login that mcp-project is waiting for.\n",
    );
  });
  const listen = (on: number): Promise<unknown> => once(server.listen(on, "127.0.0.1"), "listening");
  await listen(port ?? Number(earlier ? new URL(earlier.redirectUrl).port : 0)).catch((error: unknown) => {
    if (port === undefined) return listen(0);
    const reason = `Cannot listen on port ${port}: ${messageOf(error)}`;
    throw new ProjectError("usage", reason, "Free it, or choose another.");
  });
  const close = (): void => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`, arrived, offer, close };
}

/** Sends a request with no token. The server's refusal says where its OAuth metadata is, and which scopes to ask for. */
function requestWithoutToken({ url, headers, transport }: HttpEndpoint): Promise<Response> {
  const all = { ...headers, accept: "application/json, text/event-stream", "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list", params: {} });
  return oauthFetch(url, { headers: all, ...(transport !== "sse" && { method: "POST", body }) }, { skipsBody: true });
}
