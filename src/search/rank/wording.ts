/** Idioms are replaced before a query is split into words, because their words mean something else alone. */
const IDIOMS: [RegExp, string][] = [
  [/\btell me\b/gi, "what"],
  [/(?<=\b(?:give|show|help|get|find|make|let|for)) me\b/gi, ""],
  [/\bhow many\b/gi, "how count"],
  [/\bhow (?:big|large)\b/gi, "how size"],
  [/\bwho am i\b/gi, "who my user"],
  [/\b(?:get rid of|throw away|tear down)\b/gi, "delete"],
  [/\b(?:kick off|fire up|spin up)\b/gi, "start"],
  [/\b(?:set up|(?:make|start) a new)\b/gi, "create a"],
  [/\bshut down\b/gi, "stop"],
  [/\b(?:turn|switch) on\b/gi, "enable"],
  [/\b(?:turn|switch) off\b/gi, "disable"],
  [/\b(?:(?:pull|bring) up|(?:take a )?look at)\b/gi, "show"],
  [/\b(?:make|create|build|generate) a list of\b/gi, "list"],
  [/\bmake sure\b/gi, "check"],
  [/\bright now\b/gi, "current"],
  // What follows "called" is a name, and quotes are how a query marks one.
  [/(?<=\b(?:called|named|titled) )[\w-]+(?=\s|$)/gi, '"$&"'],
];
const FILE_NAME = /^\W*[\w./-]+\.(txt|md|json|ya?ml|toml|csv|log|pdf|docx|xlsx|pptx|png|jpe?g|html|zip)\W*$/i;
const CELL_RANGE = /^[A-Z]{1,2}\d+:[A-Z]{1,2}\d+\W*$/;

/** Rewrites a request in words that a tool's text could contain. */
export function plainWording(text: string): string {
  return IDIOMS.reduce((plain, [idiom, meaning]) => plain.replace(idiom, meaning), text).replace(/\S+/g, kindOfAddress);
}

/** Reduces a URL to "url" and its host, and a path to "file" and its extension. The rest says nothing of a tool. */
function kindOfAddress(word: string): string {
  const host = /^https?:\/\/(?:www\.)?([\w-]+)/i.exec(word)?.[1];
  if (host !== undefined) return `url ${host}`;
  if (CELL_RANGE.test(word)) return "cell range";
  const start = word.slice(0, 300);
  const extension = (/^\W*(?:~|\.{1,2}|[a-z]:)?[\\/].*\.([a-z]\w{0,4})\W*$/i.exec(start) ?? FILE_NAME.exec(start))?.[1];
  return extension === undefined ? word : `file ${extension}`;
}
