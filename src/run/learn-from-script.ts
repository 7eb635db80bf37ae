import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Warn } from "../model/errors.js";
import { LEARNING_LOG, type Learner } from "../runtime/middleware/shapes.js";
import { runScript, type RunOptions } from "./run-script.js";
import { recordShapes } from "../project/learn/record-shapes.js";

/** Runs a script, then records the shapes that it saw in each tree that it used, however it ended. */
export async function learnFromScript(options: RunOptions, warn: Warn): Promise<{ code: number; learned: string[] }> {
  const folder = mkdtempSync(join(tmpdir(), "mcp-project-"));
  try {
    const log = join(folder, "observations.jsonl");
    writeFileSync(log, "");
    const code = await runScript({ ...options, lenient: true, env: { ...options.env, [LEARNING_LOG]: log } });
    // Any text after the last line break is incomplete, because the script was killed while writing it.
    const lines = readFileSync(log, "utf8").split("\n").slice(0, -1);
    const observations = lines.map((line) => JSON.parse(line) as Parameters<Learner>[0]);
    const learned: string[] = [];
    for (const treeDir of new Set(observations.map((observation) => observation.treeDir))) {
      const own = observations.filter((observation) => observation.treeDir === treeDir);
      learned.push(...(await recordShapes(treeDir, own, warn)));
    }
    return { code, learned };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
