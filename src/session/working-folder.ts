let current: string | undefined;
let running = 0;
const waiting: (() => void)[] = [];

/**
 * Runs `work` with the caller's folder as the current one, since a workflow may use relative paths.
 * A process has only one such folder, so work for another folder waits its turn.
 */
export async function inFolder<T>(folder: string, work: () => Promise<T>): Promise<T> {
  while (isTakenByOther(folder)) await new Promise<void>((resolve) => waiting.push(resolve));
  process.chdir(folder);
  current = folder;
  running++;
  try {
    return await work();
  } finally {
    if (--running === 0) for (const wake of waiting.splice(0)) wake();
  }
}

function isTakenByOther(folder: string): boolean {
  return running > 0 && current !== folder;
}
