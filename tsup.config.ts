import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile, Plugin } from "esbuild";
import { defineConfig } from "tsup";
import { writeExportSources } from "./build/export-sources.js";
import { FIRST_MERGES } from "./src/emit/catalog/first-merges.js";

/** The licences of the bundled libraries ask that their notices travel with the code. */
const licenceNotices: Plugin = {
  name: "licence-notices",
  setup(build) {
    build.initialOptions.metafile = true;
    build.onEnd(({ metafile }) => {
      if (!metafile) return;
      const folder = build.initialOptions.outdir ?? "dist";
      const notices = [...new Set(bundledPackages(metafile).map(noticeOf))].sort();
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices.join(`\n\n${"=".repeat(80)}\n\n`));
    });
  },
};

function bundledPackages({ outputs }: Metafile): string[] {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  return [...new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))];
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice|third-party-notices)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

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

export default defineConfig({
  entry: {
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    runtime: "src/runtime/index.ts",
    // These are started by file name, in another thread or process.
    "run-check": "src/run/check-worker.ts",
    "run-preload": "src/run/preload.ts",
    "run-hooks": "src/run/hooks.ts",
    "sandbox-worker": "src/sandbox/engine/worker.ts",
    "snippet-check": "src/sandbox/check/worker.ts",
  },
  async onSuccess() {
    writeExportSources("src", "dist");
    copyFileSync("node_modules/@jitl/quickjs-wasmfile-release-sync/dist/emscripten-module.wasm", "dist/quickjs.wasm");
  },
  define: {
    BUILD_ID: JSON.stringify(buildId()),
    PACKAGE_VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version),
  },
  format: "esm",
  target: "node20",
  splitting: true,
  clean: true,
  dts: { entry: { index: "src/index.ts", runtime: "src/runtime/index.ts" } },
  // Bundled CommonJS libraries require Node's own modules. This form survives being bundled again, as ESM or CommonJS.
  banner: { js: "const require = process.getBuiltinModule;" },
  removeNodeProtocol: false,
  esbuildPlugins: [firstMerges, printerAlone, licenceNotices],
  esbuildOptions(options) {
    options.mainFields = ["module", "main"];
    options.alias = {
      ...options.alias,
      "@modelcontextprotocol/client/_shims": "./src/runtime/transports/mcp/sdk-shims.ts",
    };
  },
});
