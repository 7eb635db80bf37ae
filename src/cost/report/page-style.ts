export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1a1f29; --muted: #596273; --line: #e0e4ea; --track: #eceff3;
  --full: #c9661a; --selection: #2f5fd0; --catalog: #12805c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c25; --text: #e7eaf0; --muted: #9ba4b5; --line: #2a303d; --track: #262c38;
    --full: #f0a05a; --selection: #86aaff; --catalog: #4fd1a1;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 76rem; margin: auto; padding: clamp(1rem, 4vw, 3rem); font-variant-numeric: tabular-nums; }
h1 { margin: 0; font-size: clamp(1.5rem, 5vw, 2rem); letter-spacing: -0.02em; }
h2 { margin: 2.5rem 0 0.75rem; font-size: 1.15rem; }
p { margin: 0.25rem 0 0.75rem; }
code { font: 0.95em ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--selection); outline-offset: 2px; }
.muted, dd, thead, details p { color: var(--muted); }
.note { padding: 0.6rem 1rem; border-left: 3px solid var(--full); background: var(--card); }
.ways { display: grid; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)); gap: 0.75rem; margin: 1.5rem 0 0; padding: 0; }
.ways li, .scroll { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.ways li { display: grid; align-content: space-between; gap: 0.35rem; padding: 1rem; font-size: 0.875rem; }
.ways strong { font-size: 2rem; line-height: 1.2; letter-spacing: -0.02em; }
.full { color: var(--full); }
.selection, .chosen, .tag { color: var(--selection); }
.catalog { color: var(--catalog); }
progress { display: block; width: 100%; height: 8px; border: 0; border-radius: 4px; overflow: hidden; appearance: none; background: var(--track); }
progress::-webkit-progress-bar { background: var(--track); }
progress::-webkit-progress-value { min-width: 3px; background: currentColor; }
progress::-moz-progress-bar { min-width: 3px; background: currentColor; }
td progress { min-width: 8rem; height: 5px; margin-top: 2px; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.875rem; }
th, td { padding: 0.5rem 0.8rem; text-align: right; vertical-align: top; white-space: nowrap; }
th:first-child { min-width: 11rem; text-align: left; white-space: normal; overflow-wrap: anywhere; }
tbody tr, tfoot tr { border-top: 1px solid var(--line); }
tbody th { font-weight: 400; }
tfoot { font-weight: 600; }
tr.chosen { border-top: 0; }
.chosen th { padding-left: 1.6rem; }
.chosen .muted, td .muted { font-weight: 400; }
td .muted { margin-right: 0.5rem; font-size: 0.85em; }
#rows th { width: 45%; }
thead th { font-size: 0.8rem; font-weight: 600; }
thead button { padding: 0; border: 0; background: none; color: inherit; font: inherit; }
button, summary, th[data-key] { cursor: pointer; }
th[aria-sort] { color: var(--text); }
th[aria-sort="ascending"] button::after { content: " ↑" / ""; }
th[aria-sort="descending"] button::after { content: " ↓" / ""; }
summary { margin-left: 1rem; list-style-position: outside; }
summary::marker { color: var(--muted); }
details p { max-height: 20rem; margin: 0.4rem 0 0.2rem 1rem; overflow-y: auto; white-space: pre-wrap; }
.tag { padding: 0 0.45rem; border: 1px solid; border-radius: 1rem; font-size: 0.75rem; white-space: nowrap; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem 0.75rem; margin-bottom: 0.75rem; }
#filter, #server, #more { max-width: 100%; padding: 0.45rem 0.75rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit; }
#filter { flex: 1 1 16rem; }
#more { margin-top: 0.75rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.4rem 1.5rem; font-size: 0.875rem; }
dt { font-weight: 600; }
dd { margin: 0; }
@media (max-width: 36rem) {
  dl { grid-template-columns: 1fr; }
  td progress { min-width: 5rem; }
  #rows th { min-width: 13rem; }
}
`;
