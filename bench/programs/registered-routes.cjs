// Prints the routes that a running express-pouchdb has: node registered-routes.cjs NODE_MODULES
const load = require("node:module").createRequire(`${process.argv[2]}/`);

const PouchDB = load("pouchdb-core").plugin(load("pouchdb-adapter-memory")).defaults({ adapter: "memory" });
const app = load("express-pouchdb")(PouchDB, { inMemoryConfig: true });
const routes = app._router.stack.flatMap(({ route }) => {
  const methods = Object.keys(route?.methods ?? {});
  // `app.all` registers every method that Node knows.
  const counted = methods.length > 20 ? ["get", "post", "put", "patch", "delete"] : methods;
  return counted.flatMap((method) => [route.path].flat().map((path) => `${method.toUpperCase()} ${asInOpenApi(path)}`));
});
console.log(JSON.stringify([...new Set(routes)]));
process.exit();

function asInOpenApi(path) {
  return path
    .replace(/:(\w+)(\([^)]*\))?\*?/g, "{$1}")
    .replaceAll("*", "{wildcard}")
    .replace(/(?<=.)\/$/, "");
}
