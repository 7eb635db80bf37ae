import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { SnippetError } from "./checker.js";
import { messageOf, ProjectError } from "../../model/errors.js";
import { toolFile, type FoundTool, type Server } from "../../model/server.js";

const TIMEOUT_MS = 30_000;
const HEAP_MB = 512;
const GLOBALS = `
declare const console: Record<"log" | "info" | "warn" | "error" | "debug" | "table", (...values: unknown[]) => void>;
declare function setTimeout(callback: (...args: unknown[]) => void, ms?: number, ...args: unknown[]): number;
declare const setInterval: typeof setTimeout, clearTimeout: (id?: number) => void, clearInterval: typeof clearTimeout;
declare const btoa: (text: string) => string, atob: typeof btoa, structuredClone: <T>(value: T) => T;
declare class TextEncoder { encode(text?: string): Uint8Array }
declare class TextDecoder { decode(bytes?: Uint8Array | ArrayBuffer): string }
declare class URLSearchParams {
  constructor(given?: string | Record<string, string> | string[][] | URLSearchParams);
  get(name: string): string | null; getAll(name: string): string[]; has(name: string): boolean;
  set(name: string, value: string): void; append(name: string, value: string): void; delete(name: string): void; sort(): void;
  keys(): string[]; values(): string[]; entries(): [string, string][]; [Symbol.iterator](): Iterator<[string, string]>;
}
interface URL extends Record<"href" | "origin" | "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash", string> {}
declare class URL { constructor(address: string | URL, base?: string | URL); readonly searchParams: URLSearchParams }
declare class ToolError extends Error { server: string; tool: string; status?: number; body?: unknown; result?: unknown }
interface Blob { base64: string; name?: string; type?: string }`;
const CLIENT = "export interface CallOptions {}\nexport declare function call<T>(...args: unknown[]): Promise<T>;";

/** Checks scripts one at a time, against the files of the tools that each one names. */
export class TypeCheck {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** `named` are the tools that the script mentions, and `files` is their code, by path in the tree. */
  errorsOf(
    code: string,
    servers: readonly Server[],
    named: readonly FoundTool[],
    files: ReadonlyMap<string, string>,
  ): Promise<SnippetError[]> {
    const membersOf = (server: Server): string[] =>
      named.flatMap(({ server: own, tool }) =>
        own.name === server.name
          ? `${tool.function}: typeof import(${JSON.stringify(`./${toolFile(own.name, tool).replace(/ts$/, "js")}`)}).${tool.function}`
          : [],
      );
    const declared = servers.map((server) => `${JSON.stringify(server.name)}: { ${membersOf(server).join("; ")} }`);
    const all = [
      ...files,
      ["client.ts", CLIENT],
      ["globals.d.ts", GLOBALS],
      ["servers.d.ts", `declare const servers: { ${declared.join("; ")} };`],
    ];
    const snippet = { code, files: Object.fromEntries(all.map(([path, text]) => [`/${path}`, text])) };
    const problems = this.#queue.then(() => this.#ask(snippet));
    this.#queue = problems.catch(() => {});
    return problems;
  }

  /** Loads the compiler ahead of the first script. */
  start(): Worker {
    if (!this.#worker) {
      const worker = new Worker(new URL("snippet-check.js", import.meta.url), {
        execArgv: [],
        resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      });
      this.#worker = worker.on("error", () => this.#worker === worker && (this.#worker = undefined));
      worker.unref();
    }
    return this.#worker;
  }

  async #ask(snippet: object): Promise<SnippetError[]> {
    const worker = this.start();
    const expiry = new AbortController();
    const timer = setTimeout(() => expiry.abort(), TIMEOUT_MS);
    try {
      worker.postMessage(snippet);
      return (await once(worker, "message", expiry))[0] as SnippetError[];
    } catch (error) {
      this.#worker = undefined;
      void worker.terminate();
      const cause = expiry.signal.aborted ? `it took over ${TIMEOUT_MS / 1000} s` : messageOf(error);
      const message = `The type check could not finish, so nothing was run: ${cause}.`;
      throw new ProjectError("type-check", message, "Write simpler code.");
    } finally {
      clearTimeout(timer);
      worker.unref();
    }
  }
}
