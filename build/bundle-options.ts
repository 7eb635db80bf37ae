// What the build changes in the source and its libraries. The tests use the same options, so they run what ships.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { FIRST_MERGES } from "../src/emit/catalog/first-merges.js";

/**
 * We use only the printer of json-schema-to-typescript. Its imports would bring in a second prettier, lodash, a YAML
 * parser and a reference loader, for code that we never reach, and a log that writes to stdout when VERBOSE is set.
 */
const printerAlone: Plugin = {
  name: "printer-alone",
  setup(build) {
    build.onResolve({ filter: /^(lodash|\.\/index|\.\/utils)$/ }, ({ importer }) =>
      /json-schema-to-typescript[\\/]dist/.test(importer) ? { path: "unused", namespace: "printer" } : undefined,
    );
    build.onLoad({ filter: /^unused$/, namespace: "printer" }, () => ({ contents: "exports.log = () => {};" }));
  },
};

const firstMerges: Plugin = {
  name: "first-merges",
  setup(build) {
    build.onLoad({ filter: /first-merges\.ts$/ }, () => ({
      contents: `export const FIRST_MERGES = JSON.parse(${JSON.stringify(JSON.stringify(FIRST_MERGES))});`,
    }));
  },
};

function buildId(): string {
  const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  const hash = createHash("sha256");
  for (const path of [...sources.sort().map((source) => join("src", source)), "package-lock.json"]) {
    if (existsSync(path)) hash.update(readFileSync(path));
  }
  return hash.digest("hex").slice(0, 16);
}

export const bundleOptions = {
  alias: { "@modelcontextprotocol/client/_shims": "./src/runtime/transports/mcp/sdk-shims.ts" },
  // Bundled CommonJS libraries require Node's own modules. This form survives being bundled again, as ESM or CommonJS.
  banner: { js: "const require = process.getBuiltinModule;" },
  define: {
    BUILD_ID: JSON.stringify(buildId()),
    PACKAGE_VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version),
  },
  mainFields: ["module", "main"],
  plugins: [firstMerges, printerAlone],
} satisfies BuildOptions;

/** Matches the imports in src/ whose code the alias or a plugin above changes. */
export const CHANGED_IMPORTS = /^@modelcontextprotocol\/client$|^json-schema-to-typescript\/|\/first-merges\.js$/;
