// Talks to TypeScript's native compiler over JSON-RPC. Its own client is large, and would wait for ever after a crash.
import { spawn, type ChildProcessByStdio } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { APIMethodInfo } from "typescript-7/proto";
import { requireOwn } from "../platform/installation.js";

interface Reply {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

const HEADER_END = "\r\n\r\n";
/** Collecting garbage takes a third of a small check's time, so it starts only when this much memory is in use. */
const GO_SETTINGS = { GOGC: "off", GOMEMLIMIT: "512MiB" };

export class NativeCompiler {
  readonly #process: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #ended: Promise<Reply>;
  #unread = Buffer.alloc(0);
  #lastId = 0;

  /** Throws if the compiler's package for this platform is not installed. */
  constructor() {
    const manifest = requireOwn.resolve(`@typescript/typescript-${process.platform}-${process.arch}/package.json`);
    const program = join(dirname(manifest), "lib", process.platform === "win32" ? "tsc.exe" : "tsc");
    const isCaseSensitive = !existsSync(join(dirname(manifest), "PACKAGE.JSON"));
    this.#process = spawn(program, ["--api", "--async", `--useCaseSensitiveFileNames=${isCaseSensitive}`], {
      stdio: ["pipe", "pipe", "ignore"],
      env: { ...process.env, ...GO_SETTINGS },
      windowsHide: true,
    });
    this.#ended = new Promise((resolve) => {
      const end = (error: Error): void => resolve({ error });
      this.#process.on("error", end).on("close", () => end(new Error("The compiler ended.")));
      this.#process.stdin.on("error", end);
    });
    this.#process.stdout.on("data", (chunk: Buffer) => this.#read(chunk));
  }

  /** The protocol's types for paths are branded strings, so the parameters are checked only by name. */
  async request<Method extends keyof APIMethodInfo>(
    method: Method,
    params: { [Key in keyof APIMethodInfo[Method]["params"]]: unknown },
  ): Promise<APIMethodInfo[Method]["result"]> {
    const id = ++this.#lastId;
    const body = JSON.stringify({ jsonrpc: "2.0", id, method, params });
    const reply = new Promise<Reply>((resolve) => this.#waiting.set(id, resolve));
    this.#process.stdin.write(`Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`);
    const { result, error } = await Promise.race([reply, this.#ended]);
    if (error) throw new Error(error.message);
    return result as APIMethodInfo[Method]["result"];
  }

  close(): void {
    this.#process.kill("SIGKILL");
  }

  #read(chunk: Buffer): void {
    this.#unread = Buffer.concat([this.#unread, chunk]);
    for (let at; (at = this.#unread.indexOf(HEADER_END)) >= 0;) {
      const start = at + HEADER_END.length;
      const end = start + Number(/\d+/.exec(this.#unread.toString("latin1", 0, at))?.[0]);
      if (this.#unread.length < end) return;
      const reply = JSON.parse(this.#unread.toString("utf8", start, end)) as Reply;
      this.#unread = this.#unread.subarray(end);
      this.#waiting.get(reply.id ?? 0)?.(reply);
    }
  }
}
