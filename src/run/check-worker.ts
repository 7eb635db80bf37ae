// ts-morph's type check runs in this worker thread, so that the compiler's memory is freed before the script starts.
import module from "node:module";
import { parentPort, workerData } from "node:worker_threads";

(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
const { checkScript } = await import("../typescript/check-script.js");
parentPort?.postMessage(checkScript(...(workerData as Parameters<typeof checkScript>)));
