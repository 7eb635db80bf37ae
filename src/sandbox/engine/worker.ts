// The engine runs in this thread, which the executor can end whatever a script is doing.
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from "quickjs-emscripten-core";
import { messageOf } from "../../model/errors.js";
import { installGlobals, type Bridge } from "./globals.js";
import { HELPERS } from "./helpers.js";
import { asFunction, stripTypes } from "../program.js";
import { limitWords, type FromWorker, type SandboxLimits, type ToWorker } from "./protocol.js";

// Node's types leave this out, and the browser's would bring much that is not here.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
};

const PAGE_BYTES = 65_536;
/** What the engine's build starts with. */
const FIRST_PAGES = 256;
/** WebAssembly memory never shrinks, so an engine that has grown past this is not kept. */
const MOST_PAGES_KEPT = 512;
/** Counted for each line of the log, so that a flood of empty ones ends too. */
const LINE_BYTES = 64;
const MOST_TIMERS = 10_000;

const limits = workerData as SandboxLimits;
// The engine's own limit misses some allocations. This one cannot.
const maximum = Math.max(FIRST_PAGES, Math.ceil(limits.memoryBytes / PAGE_BYTES));
const wasmMemory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum });
let isFull = false;
const grow = wasmMemory.grow.bind(wasmMemory);
wasmMemory.grow = (pages) => {
  isFull = true;
  const before = grow(pages);
  isFull = false;
  return before;
};
const wasmBinary = new Uint8Array(readFileSync(new URL("quickjs.wasm", import.meta.url))).buffer;
const engine = await newQuickJSWASMModuleFromVariant(
  newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory, wasmBinary }),
);

const post = (message: FromWorker): void => parentPort?.postMessage(message);
let settle: ((id: number, json: string) => void) | undefined;
parentPort?.on("message", (message: ToWorker) =>
  message.kind === "run" ? run(message) : settle?.(message.id, message.json),
);

function run({ program, names }: Extract<ToWorker, { kind: "run" }>): void {
  const runtime = engine.newRuntime({ maxStackSizeBytes: limits.stackBytes });
  const vm = runtime.newContext();
  const timers = new Map<number, NodeJS.Timeout>();
  const calls = new Set<number>();
  let [outputBytes, callCount] = [0, 0];
  let returned: string | undefined;
  let ending: { json?: string; error?: string; spent?: boolean } | undefined;
  // Said at once, since a script can swallow the engine's interrupt. The executor then ends this thread.
  const pass = (limit: keyof SandboxLimits): void => {
    if (!ending) post({ kind: "end", ...(ending = { error: limitWords(limit, limits), spent: true }) });
  };
  const fail = (message: string, stack = ""): void => {
    if (isFull || message.startsWith("InternalError: out of memory")) return pass("memoryBytes");
    if (/^(?:(?:Internal|Syntax)Error: stack overflow$|RangeError: Maximum call stack)/.test(message))
      return pass("stackBytes");
    const line = /script\.ts:(\d+)/.exec(stack)?.[1];
    ending ??= { error: message.slice(0, 10_000) + (line ? ` (line ${line})` : "") };
  };
  const fits = (text: string): boolean => (outputBytes += Buffer.byteLength(text) + LINE_BYTES) <= limits.outputBytes;

  const bridge: Bridge = (operation, first = "", second = "") => {
    const id = Number.parseInt(first);
    if (ending) return "null";
    if ((operation === "log" || operation === "end") && !fits(first)) pass("outputBytes");
    else if (operation === "log") post({ kind: "log", text: first });
    else if (operation === "end") returned = first;
    else if (operation === "fail") fail(first, second);
    else if (operation === "call" && ++callCount > limits.calls) pass("calls");
    else if (operation === "call" && calls.add(id))
      post({ kind: "call", id, name: first.slice(first.indexOf(" ") + 1), json: second });
    else if (operation === "timer" && timers.size >= MOST_TIMERS) fail(`More than ${MOST_TIMERS} timers are waiting.`);
    else if (operation === "timer")
      timers.set(
        id,
        setTimeout(() => settle?.(id, "{}"), Math.min(Number(second) || 0, 2 ** 31 - 1)),
      );
    else if (operation === "clear") forget(id);
    else return JSON.stringify(HELPERS.get(operation)?.(JSON.parse(first), JSON.parse(second || "null")));
    return "";
  };
  const forget = (id: number): void => {
    clearTimeout(timers.get(id));
    timers.delete(id);
    calls.delete(id);
  };

  const evaluate = (code: string, file: string): void =>
    vm.unwrapResult(vm.evalCode(code, file, { type: "global" })).dispose();
  const step = (enter: () => void): void => {
    try {
      enter();
      runtime.executePendingJobs().unwrap();
      // Calls that were not awaited still finish, as under Node. A timer left beside a result is most likely a time-out.
      if (returned !== undefined && calls.size === 0 && (timers.size === 0 || returned !== "{}"))
        ending ??= { json: returned };
      else if (calls.size + timers.size === 0) fail("The script waits for a promise that nothing can settle.");
    } catch (error) {
      fail(`${(error as Error).name}: ${messageOf(error)}`, (error as Error).stack);
      // What was thrown through the engine may have left it unsound.
      if (ending && !ending.error?.startsWith("SyntaxError")) ending.spent = true;
    }
    if (!ending) return;
    settle = undefined;
    for (const id of timers.keys()) forget(id);
    const spent = ending.spent === true || wasmMemory.buffer.byteLength > MOST_PAGES_KEPT * PAGE_BYTES;
    post({ kind: "end", ...ending, spent });
    if (!spent) for (const part of [resume, vm, runtime]) part.dispose();
  };

  runtime.setInterruptHandler(() => ending !== undefined);
  vm.newFunction("bridge", (...args) =>
    vm.newString(bridge(...(args.map((one) => vm.getString(one)) as [string]))),
  ).consume((handle) => vm.setProp(vm.global, "inside", handle));
  evaluate(`inside = (${installGlobals})(inside, ${JSON.stringify(names)})`, "globals");
  const resume = vm.unwrapResult(vm.evalCode("inside.settle"));
  settle = (id, json) =>
    step(() => {
      forget(id);
      if (json.length * 2 > limits.memoryBytes) return pass("memoryBytes");
      const args = [vm.newNumber(id), vm.newString(json)];
      vm.unwrapResult(vm.callFunction(resume, vm.undefined, args)).dispose();
      for (const handle of args) handle.dispose();
    });
  step(() =>
    evaluate(
      `[inside.run, delete globalThis.inside][0](${stripTypes(asFunction(program)).replace(/;\s*$/, "")})`,
      "script.ts",
    ),
  );
}
