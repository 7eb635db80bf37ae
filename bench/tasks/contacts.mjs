// Data that is filtered and moved, and that nobody needs to read.
const FIRST = ["Ada", "Bruno", "Chen", "Dana", "Emil", "Fatima", "Goran", "Hana", "Ivan", "Jun"];
const LAST = ["Adams", "Berg", "Costa", "Diaz", "Evans", "Fischer", "Gupta", "Haas", "Ito", "Jones"];
const rows = Array.from({ length: 300 }, (_, i) => {
  const name = `${FIRST[i % 10]} ${"ABC"[Math.floor(i / 100)]}. ${LAST[Math.floor(i / 10) % 10]}`;
  return [name, `user${i}@example.com`, i % 5 === 0 ? "active" : "lapsed", 2000 + (i % 25)].join(",");
});

export default {
  name: "Contacts",
  prompt: "Remember the address of each active customer in contacts.csv, and say how many there are.",
  files: { "contacts.csv": ["name,email,status,since", ...rows].join("\n") },
  async direct(call) {
    const content = await call("filesystem", "read_text_file", { path: "contacts.csv" });
    const entities = content
      .split("\n")
      .map((line) => line.split(","))
      .filter((row) => row[2] === "active")
      .map(([name, email]) => ({ name, entityType: "customer", observations: [email] }));
    await call("memory", "create_entities", { entities });
    return String(entities.length);
  },
  queries: ["read a csv file", "remember the address of a customer"],
  // The agent cannot know the columns, so it looks first.
  scripts: [
    `return (await servers.filesystem.readTextFile({ path: "contacts.csv", head: 5 })).content`,
    `const { content } = await servers.filesystem.readTextFile({ path: "contacts.csv" });
const entities = content
  .split("\\n")
  .map((line) => line.split(","))
  .filter((row) => row[2] === "active")
  .map(([name, email]) => ({ name, entityType: "customer", observations: [email] }));
await servers.memory.createEntities({ entities });
return entities.length`,
  ],
};
