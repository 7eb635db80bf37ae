export { codeBlocksOf, sectionOf } from "./markdown.js";
export { tableOf } from "./table.js";
