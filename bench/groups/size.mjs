import { execSync } from "node:child_process";
import { cpSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRepository, target } from "../measure.mjs";
import { install, installMcporter } from "../peers.mjs";

/** The packed package, installed in an empty folder, beside mcporter installed in the same way. */
export default function size(cwd) {
  // A copy without scripts is packed, because npm runs `prepare` even under --ignore-scripts.
  const manifest = JSON.parse(readFileSync(inRepository("package.json"), "utf8"));
  for (const path of [...manifest.files, "README.md", "LICENSE"])
    cpSync(inRepository(path), join(cwd, path), { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const [packed] = JSON.parse(execSync("npm pack --json", { cwd, encoding: "utf8" }));
  console.log(`${"mcp-project, packed".padEnd(44)}${(packed.size / 1e6).toFixed(1).padStart(6)} MB`);

  const theirs = weigh("mcporter", installMcporter());
  const ours = weigh("mcp-project", install(join(cwd, "user"), { "mcp-project": `file:../${packed.filename}` }));
  // Half of our size is the native compiler, which is worth it because it makes `run` quick.
  target("installed against mcporter", ours / theirs, { atMost: 1.4, unit: "×", chart: "Installed size: mcporter" });
}

function weigh(name, modules) {
  const files = readdirSync(modules, { recursive: true }).map((path) => lstatSync(join(modules, path)));
  const megabytes = files.filter((file) => file.isFile()).reduce((sum, file) => sum + file.size, 0) / 1e6;
  const packages = Object.keys(JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8")).packages).length;
  console.log(`${`${name}, installed`.padEnd(44)}${megabytes.toFixed(1).padStart(6)} MB in ${packages} packages`);
  return megabytes;
}
