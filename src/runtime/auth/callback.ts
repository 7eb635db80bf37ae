import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface Callback {
  url: string;
  /** The query of the first redirect that carries our state. */
  arrived: Promise<URLSearchParams>;
  /** Takes a redirect that the user pasted, and says whether it was ours. */
  offer(address: string): boolean;
  close(): void;
}

/** Listens on loopback for the browser's return. */
export async function listenForCallback(port: number, state: string): Promise<Callback> {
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
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = (): void => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`, arrived, offer, close };
}
