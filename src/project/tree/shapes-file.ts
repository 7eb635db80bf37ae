import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { shownPath } from "../../model/paths.js";
import { SHAPES_FILE, type Observed, type Shapes } from "../../model/shapes.js";
import { decodeText } from "../../model/encoding.js";
import { EMPTY_SHAPES_TEXT, parseShapes, withObserved } from "../../schema/learn/shapes-text.js";

export function readShapesText(treeDir: string): string {
  const path = join(treeDir, SHAPES_FILE);
  return existsSync(path) ? decodeText(readFileSync(path), shownPath(path)) : EMPTY_SHAPES_TEXT;
}

export function readShapes(treeDir: string, text = readShapesText(treeDir)): Shapes {
  return parseShapes(text, shownPath(join(treeDir, SHAPES_FILE)));
}

export interface ShapeEdit {
  server: string;
  tool: string;
  /** Gives the new shape, or undefined to forget it. */
  change(known: Observed | undefined): Observed | undefined;
}

/** Applies the edits, and gives those that changed something. It must be called inside `withTreeLock`. */
export function editShapes(treeDir: string, edits: readonly ShapeEdit[]): ShapeEdit[] {
  let text = readShapesText(treeDir);
  let shapes = readShapes(treeDir, text);
  const effective = edits.filter(({ server, tool, change }) => {
    const known = shapes.get(server)?.get(tool)?.observed;
    const next = change(known);
    if (isDeepStrictEqual(next, known)) return false;
    text = withObserved(text, shapes, server, tool, next);
    shapes = readShapes(treeDir, text);
    return true;
  });
  if (effective.length > 0) {
    const staged = join(treeDir, `.${SHAPES_FILE}.part`);
    writeFileSync(staged, text);
    renameSync(staged, join(treeDir, SHAPES_FILE));
  }
  return effective;
}
