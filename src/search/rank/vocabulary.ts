import { termsOf } from "./words.js";

/** Groups of words or phrases that mean the same. */
export type Vocabulary = readonly (readonly string[])[];

export const READING_VERBS = "get, fetch, retrieve, read, show, view, list, display, describe, info, details, check";
export const FINDING_VERBS = "search, find, query, lookup, look up, resolve, locate";

/** Synonyms for the verbs that most APIs use. Nouns vary by domain, so they belong in a project's own vocabulary. */
const VERBS = [
  READING_VERBS,
  FINDING_VERBS,
  "create, make, new, add, generate, build",
  "add, append, insert, attach, put",
  "update, edit, modify, change, set, patch, rename, adjust, fix, correct",
  "adjust, increase, decrease, turn",
  "delete, remove, erase, drop, destroy, clear, discard",
  "create, open",
  "invite, invite member, invite user, add member, add user",
  "kick, remove member, remove user",
  "send, post, publish, submit, notify",
  "save, write, store",
  "start, begin, launch, resume",
  "start, run",
  "run, execute, trigger, invoke",
  "stop, halt, cancel, abort, terminate, kill",
  "pause, suspend",
  "enable, activate",
  "disable, deactivate",
  "copy, duplicate, clone",
  "move, transfer",
  "download, export",
  "upload, import",
  "login, signin, authenticate",
  "logout, log out, sign out",
  "subscribe, follow, watch",
  "unsubscribe, unfollow, unwatch",
  "approve, accept",
  "reject, decline, deny",
  "validate, verify",
  "calculate, compute",
  "convert, transform",
];
const QUALIFIERS = ["latest, newest, recent", "me, my, mine, current user, authenticated user"];
const ABBREVIATIONS = ["repo, repository", "db, database", "folder, directory", "config, configuration, settings"];
const wordsIn = (group: string): string[] => group.split(", ");
const GENERAL: Vocabulary = [...VERBS, ...QUALIFIERS, ...ABBREVIATIONS].map(wordsIn);

/** Maps each word or phrase to its synonyms. Both are written as their terms joined by spaces. */
export function synonymsIn(own: Vocabulary): Map<string, string[]> {
  const synonyms = new Map<string, string[]>();
  for (const group of [...GENERAL, ...own]) {
    const phrases = group.map((phrase) => termsOf(phrase).join(" ")).filter(Boolean);
    for (const phrase of phrases) {
      const others = phrases.filter((other) => other !== phrase);
      synonyms.set(phrase, [...new Set([...(synonyms.get(phrase) ?? []), ...others])]);
    }
  }
  return synonyms;
}

const ACTIONS = new Set(VERBS.flatMap(wordsIn).flatMap((phrase) => (phrase.includes(" ") ? [] : termsOf(phrase))));

/** Whether a term is one of the known verbs. */
export function isAction(term: string): boolean {
  return ACTIONS.has(term);
}

const READINGS = new Set(
  termsOf(`${READING_VERBS} ${FINDING_VERBS} analyse analyze browse calculate compare compute convert count diff download
    explain explore extract inspect preview return see suggest summarise summarize validate verify`),
);
const DESTROYING_VERBS = "delete remove erase drop destroy clear discard purge wipe truncate uninstall kill terminate";
const DESTROYING = new Set(termsOf(DESTROYING_VERBS));
const CHANGING = new Set(
  termsOf(`${DESTROYING_VERBS} apply archive assign checkout click close commit deploy exec fill fork format grant init install
    lock manage mark merge optimize pay push reboot refund reply rerun reset restart restore revert revoke rollback scale switch
    sync unlock upgrade upsert`),
);

/** Whether a term is a verb that changes something. */
export function isChanging(term: string): boolean {
  return CHANGING.has(term) || (ACTIONS.has(term) && !READINGS.has(term));
}

export function isDestroying(term: string): boolean {
  return DESTROYING.has(term);
}

export function isReading(term: string): boolean {
  return READINGS.has(term);
}
