// Small results that pass across all three servers.
export default {
  name: "Weather",
  prompt: "Get the weather in New York, Chicago and Los Angeles, remember it, and write it to weather.txt.",
  files: {},
  async direct(call) {
    const entities = [];
    for (const location of ["New York", "Chicago", "Los Angeles"]) {
      const { temperature, conditions } = JSON.parse(await call("everything", "get-structured-content", { location }));
      entities.push({ name: location, entityType: "city", observations: [`${temperature}°, ${conditions}`] });
    }
    await call("memory", "create_entities", { entities });
    const content = entities.map(({ name, observations }) => `${name}: ${observations[0]}`).join("\n");
    await call("filesystem", "write_file", { path: "weather.txt", content });
    return content;
  },
  queries: ["get the weather in New York", "remember the weather", "write to weather.txt"],
  scripts: [
    `const entities = [];
for (const location of ["New York", "Chicago", "Los Angeles"] as const) {
  const { temperature, conditions } = await servers.everything.getStructuredContent({ location });
  entities.push({ name: location, entityType: "city", observations: [\`\${temperature}°, \${conditions}\`] });
}
await servers.memory.createEntities({ entities });
const content = entities.map(({ name, observations }) => \`\${name}: \${observations[0]}\`).join("\\n");
await servers.filesystem.writeFile({ path: "weather.txt", content });
return content`,
  ],
};
