import { randomUUID } from "node:crypto";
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
import { listenForCallback, type Callback } from "./callback.js";
import { LoginStore, loginUrl, renewalTime, type Login } from "./login-store.js";
import { oauthFetch } from "./oauth-fetch.js";

export interface LoginOptions {
  env: Environment;
  scope?: string | undefined;
  clientId?: string | undefined;
  clientMetadataUrl?: string | undefined;
  port?: number | undefined;
  /** Sends the user to the address. A redirect that cannot reach us can be offered to the callback. */
  visit(address: string, callback: Callback): void;
}

const WAIT_MINUTES = 10;

/** The authorization code flow with PKCE. An earlier login stays as it is until the new one has its tokens. */
export async function logIn(endpoint: HttpEndpoint, options: LoginOptions): Promise<Login> {
  const { env, clientId, clientMetadataUrl } = options;
  const store = new LoginStore(endpoint.url, env);
  const earlier = store.read();
  const state = randomUUID();
  const callback = await openCallback(options.port, earlier, state);
  const secret = env.MCP_PROJECT_CLIENT_SECRET;
  // A registration holds for one redirect address. The SDK drops one that another issuer gave.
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
    const challenge = extractWWWAuthenticateParams(await requestWithoutToken(endpoint));
    const scope = options.scope ? computeScopeUnion(earlier?.tokens.scope, options.scope) : challenge.scope;
    const request = {
      serverUrl: endpoint.url,
      resourceMetadataUrl: challenge.resourceMetadataUrl,
      scope,
      fetchFn: oauthFetch,
    };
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
    } as Login;
    await store.locked(() => store.write(login));
    return login;
  } catch (error) {
    if (error instanceof ProjectError) throw error;
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    const words = shorten(oneLine(redact(messageOf(cause), [...endpoint.secrets, secret ?? "", verifier])), 400);
    const mend = /registration/i.test(words)
      ? "Register a client with the provider, and give it with --client-id and --port."
      : "Check that the server is up and uses OAuth. One that takes a fixed token needs --header.";
    throw new ProjectError("unauthorized", `Cannot log in to ${endpoint.label}: ${words}`, mend);
  } finally {
    callback.close();
  }
}

async function openCallback(port: number | undefined, earlier: Login | undefined, state: string): Promise<Callback> {
  const wanted = port ?? Number(earlier ? new URL(earlier.redirectUrl).port : 0);
  return listenForCallback(wanted, state).catch((error: unknown) => {
    if (port === undefined) return listenForCallback(0, state);
    throw new ProjectError(
      "usage",
      `Cannot listen on port ${port}: ${messageOf(error)}`,
      "Free it, or choose another.",
    );
  });
}

/** Sends a request with no token. The server's refusal says where its OAuth metadata is, and which scopes to ask for. */
function requestWithoutToken({ url, headers, transport }: HttpEndpoint): Promise<Response> {
  const all = { ...headers, accept: "application/json, text/event-stream", "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list", params: {} });
  return oauthFetch(url, { headers: all, ...(transport !== "sse" && { method: "POST", body }) }, { skipsBody: true });
}
