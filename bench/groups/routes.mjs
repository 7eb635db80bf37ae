import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { CLI, inRepository, target } from "../measure.mjs";
import { installPeers } from "../peers.mjs";

/** The routes read from published apps, and for one of them, against those that it registers when it runs. */
export default function routes(cwd) {
  const modules = installPeers("routes", {
    "express-pouchdb": "4.2.0",
    maildev: "2.2.1",
    "pouchdb-adapter-memory": "7.3.1",
    "pouchdb-core": "7.3.1",
    verdaccio: "6.8.0",
  });
  const run = (...args) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  const [found] = ["express-pouchdb/lib", "maildev/lib", "verdaccio/build"].map((folder) => {
    const { stdout, stderr } = run(CLI, "inspect", "--routes", join(modules, folder), "--json");
    const tools = JSON.parse(stdout || "[]");
    console.log(
      `${folder.padEnd(24)}${tools.length} found, ${stderr.match(/: skipped /g)?.length ?? 0} warnings of a skipped route`,
    );
    return tools.map(({ method, path }) => `${method} ${path}`);
  });
  const registered = JSON.parse(run(inRepository("bench/programs/registered-routes.cjs"), modules).stdout);
  const missed = registered.filter((route) => !found.includes(route));
  console.log(`express-pouchdb registers ${registered.length}. Missed: ${missed.join(", ")}`);
  target("found but not registered", found.filter((route) => !registered.includes(route)).length, {
    atMost: 0,
    unit: "",
  });
}
