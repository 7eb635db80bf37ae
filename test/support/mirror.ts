import { text } from "node:stream/consumers";
import { answer, ID, RECORD } from "../../fixtures/servers/mirror.mjs";
import { listen } from "../../fixtures/servers/quirky-http.mjs";

/** One loopback server for MCP (`/legacy`, `/modern`, `/sse`) and an HTTP API. `seen` holds each call's bytes. */
export async function startMirror() {
  const seen: string[] = [];
  let events;
  const { url, stop } = await listen(async (request, response) => {
    const [path, body] = [request.url.slice(1), await text(request)];
    if (path === "sse") {
      if (request.method !== "GET") return response.writeHead(405).end();
      events = response.writeHead(200, { "content-type": "text/event-stream" });
      return events.write("event: endpoint\ndata: /messages\n\n");
    }
    if (!["legacy", "modern", "messages"].includes(path)) {
      seen.push(`${request.url} ${request.headers["x-id"] ?? "-"} ${body}`);
      return response.writeHead(200, { "content-type": "application/json" }).end(`{"data":{"order":${ID}}}`);
    }
    if (request.method !== "POST") return response.writeHead(405).end();
    if (body.includes('"tools/call"')) seen.push(`${request.headers["mcp-param-id"] ?? "-"} ${body}`);
    const line = answer(body, path);
    // An event may spread its data over several lines.
    if (line && path === "messages") events.write(`data: {\ndata: ${line.slice(1)}\n\n`);
    if (!line || path === "messages") return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" }).end(line);
  });
  const origin = new URL(url).origin;
  return { origin, stop, seen, openapi: openapiAt(origin) };
}

function openapiAt(url: string) {
  const { id, label, ids } = RECORD.properties;
  const post = (operationId, mediaType, parameters = []) => ({
    post: {
      operationId,
      parameters,
      requestBody: { content: { [mediaType]: { schema: { $ref: "#/components/schemas/Record" } } } },
      responses: { 200: { description: "Done" } },
    },
  });
  const parameters = [
    { name: "id", in: "path", required: true, schema: id },
    { name: "ids", in: "query", schema: ids },
    { name: "label", in: "query", schema: label },
    { name: "x-id", in: "header", schema: id },
  ];
  return {
    openapi: "3.1.0",
    info: { title: "api", version: "1" },
    servers: [{ url }],
    paths: {
      "/records/{id}": post("store", "application/json", parameters),
      "/forms": post("submit", "application/x-www-form-urlencoded"),
    },
    components: { schemas: { Record: RECORD } },
  };
}
