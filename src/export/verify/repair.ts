import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { redact } from "../../secrets/redact.js";
import { replaceFile } from "../../platform/replace-file.js";
import type { Manifest } from "../manifest.js";
import { holdsSecret, secretsAround } from "./audit.js";
import { verifyExport, type Stage, type Verification } from "./verify.js";
import { readManifest } from "../write-export.js";
import { messageOf } from "../../model/errors.js";
import { textIfThere } from "../../project/tree/drift.js";
import { staysInside } from "../../platform/paths.js";
import { askClaude } from "../plan/claude.js";

const SYSTEM =
  "You fix one file of an MCP server so that the error goes away. Change as little as you can, and give the whole file as `content`.";
const SCHEMA = {
  type: "object",
  properties: { content: { type: "string", minLength: 1 } },
  required: ["content"],
  additionalProperties: false,
};

export interface Progress {
  onStage(stage: Stage): void;
  say(message: string): void;
}

/** Verifies, and after each failure has Claude fix the file that the error names, `maxRepairs` times at most. */
export async function verifyAndRepair(
  dir: string,
  maxRepairs: number,
  { onStage, say }: Progress,
): Promise<Verification> {
  for (let repairs = 0; ; repairs++) {
    const verification = await verifyExport(dir, onStage);
    if (!verification.failure || repairs >= maxRepairs) return verification;
    try {
      say(`Claude changed ${await repair(dir, verification.failure)}. Review it.`);
    } catch (error) {
      say(`No repair was made: ${messageOf(error)}.`);
      return verification;
    }
  }
}

/** We choose the file, and only from src/, so that a reply cannot change a test or anything outside the export. */
async function repair(dir: string, { stage, error }: NonNullable<Verification["failure"]>): Promise<string> {
  const isOurs = (path: string): boolean =>
    staysInside(path) && existsSync(join(dir, path)) && realpathSync(join(dir, path)) === join(realpathSync(dir), path);
  const path = error
    .match(/\bsrc\/[^\s:()"']+\.[jt]s\b/g)
    ?.map((found) => found.replace(/\.js$/, ".ts"))
    .find(isOurs);
  if (path === undefined) throw new Error("the error names no file under src/");
  const before = textIfThere(dir, path) ?? "";
  const secrets = secretsAround(dir, readManifest(dir) as Manifest);
  if (redact(before, secrets) !== before || before.split("\n").some(holdsSecret))
    throw new Error(`${path} may hold a secret, so it is not sent`);
  const problemOf = ({ content }: { content: string }): string | undefined =>
    content === before ? "It is the same as before." : undefined;
  const prompt = `The ${stage} stage failed:\n${error}\n\n// ${path}\n${before}`;
  const { content } = await askClaude({ system: SYSTEM, prompt, schema: SCHEMA, problemOf, secrets });
  replaceFile(join(dir, path), content);
  return path;
}
