/** The script that sorts, filters and draws the table of tools. It inserts a server's text only as text, never HTML. */
export const PAGE_SCRIPT = String.raw`
const ROWS_AT_ONCE = 50;
const byId = (id) => document.getElementById(id);
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const grouped = (count) => count.toLocaleString("en-US");
const { compare } = new Intl.Collator("en", { numeric: true });

const tools = JSON.parse(byId("data").textContent);
for (const tool of tools) {
  tool.words = [tool.server + "/" + tool.function, tool.name, tool.description].join(" ").toLowerCase();
}
const hasSelection = tools.some((tool) => !tool.selected);
const most = tools.reduce((max, tool) => Math.max(max, tool.modelTokens), 1);
const headings = [...document.querySelectorAll("th[data-key]")];
const rows = byId("rows");
let order = { key: "modelTokens", sign: -1 };
let matches = [];

function row(tool) {
  const summary = element("summary", {}, element("span", { className: "muted" }, tool.server + "/"));
  const words = tool.function.split(/(?=[A-Z][a-z])/).flatMap((word) => [element("wbr", {}), word]);
  summary.append(element("code", {}, ...words));
  if (hasSelection && tool.selected) summary.append(" ", element("span", { className: "tag" }, "selected"));
  const details = element("details", {}, summary, element("p", {}, tool.description || "No description."));
  const figures = headings.slice(1).map(({ dataset }) => element("td", {}, grouped(tool[dataset.key])));
  const className = hasSelection && tool.selected ? "selection" : "full";
  figures[0].append(element("progress", { className, max: most, value: tool.modelTokens, ariaHidden: "true" }));
  return element("tr", {}, element("th", { scope: "row" }, details), ...figures);
}

function showMore(count) {
  const shown = rows.children.length;
  for (const tool of matches.slice(shown, shown + count)) rows.append(row(tool));
  byId("more").hidden = rows.children.length === matches.length;
  byId("status").textContent =
    matches.length === 0 ? "No tool matches" : "Showing " + grouped(rows.children.length) + " of " + grouped(matches.length);
}

function draw() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const server = byId("server").value;
  const { key, sign } = order;
  matches = tools
    .filter((tool) => (!server || tool.server === server) && (tool.selected || !byId("chosen").checked))
    .filter((tool) => words.every((word) => tool.words.includes(word)))
    .sort((a, b) => sign * (key === "function" ? compare(a.server, b.server) || compare(a[key], b[key]) : a[key] - b[key]));
  for (const heading of headings) {
    if (heading.dataset.key === key) heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    else heading.removeAttribute("aria-sort");
  }
  rows.replaceChildren();
  showMore(ROWS_AT_ONCE);
}

for (const heading of headings) {
  heading.addEventListener("click", () => {
    const { key } = heading.dataset;
    order = { key, sign: key === order.key ? -order.sign : key === "function" ? 1 : -1 };
    draw();
  });
}
for (const id of ["filter", "server", "chosen"]) byId(id).addEventListener("input", draw);
byId("more").addEventListener("click", () => {
  const shown = rows.children.length;
  showMore(shown);
  rows.children[shown].querySelector("summary").focus();
});
draw();
`;
