import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import Provider from "oidc-provider";
import { onTestFinished, vi } from "vitest";
import { weatherServer } from "../../fixtures/servers/sdk-v2.mjs";

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return [server, `http://127.0.0.1:${server.address().port}`];
}

/** A real authorization server, whose refresh tokens are good once, in front of an SDK server. */
export async function guardedServer() {
  const [[authority, issuer], [resource, origin]] = await Promise.all([listen(), listen()]);
  const url = `${origin}/mcp`;
  // The provider warns of each default that is not fit for production.
  for (const level of ["warn", "info"] as const) vi.spyOn(console, level).mockImplementation(() => {});
  const settings = { tokenSeconds: 3600 };
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "ci",
        client_secret: "ci-secret-1",
        grant_types: ["client_credentials"],
        redirect_uris: [],
        response_types: [],
      },
    ],
    scopes: ["openid", "offline_access", "weather"],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: "weather", audience: url, accessTokenTTL: settings.tokenSeconds }),
      },
    },
  });
  const events = { registrations: 0, refreshes: 0, revocations: 0 };
  const [tokens, clients] = [[], []];
  provider
    .on("registration_create.success", (_, { clientId }) => (events.registrations = clients.push(clientId)))
    .on("grant.revoked", () => events.revocations++);
  provider.on("grant.success", ({ oidc, body }) => {
    tokens.push(body.access_token, body.refresh_token ?? body.access_token);
    if (oidc.params.grant_type === "refresh_token") events.refreshes++;
  });
  authority.on("request", provider.callback());

  const answer = toNodeHandler(createMcpHandler(weatherServer));
  resource.on("request", async (request, response) => {
    if (request.url === "/metadata")
      return response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ resource: url, authorization_servers: [issuer], scopes_supported: ["weather"] }));
    const token = request.headers.authorization?.slice("Bearer ".length);
    const found = token && ((await provider.AccessToken.find(token)) ?? (await provider.ClientCredentials.find(token)));
    if (found && !found.isExpired && found.aud === url) return answer(request, response);
    return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${origin}/metadata"` }).end();
  });
  const forgetClients = () => {
    const [forgotten, find] = [new Set(clients), provider.Client.find.bind(provider.Client)];
    provider.Client.find = async (id) => (forgotten.has(id) ? undefined : find(id));
  };
  return { url, events, tokens, settings, forgetClients };
}
