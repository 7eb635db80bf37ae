import { isJsonObject } from "../../model/json.js";

const FIELD_NAME = /^(?:@[a-z]+\.)?[_$@#]{0,2}\p{L}[\p{L}\p{M}\p{N}_:-]{0,47}$/u;
/** A number at the end, digits scattered among letters, or a long run with no word breaks, as ids and tokens have. */
const ID_LIKE =
  /\d{4}|[_:-]\d+$|\d\D*\d\D+\d|\d\p{L}+\d|^[\da-f]{12,}$|\p{L}\d+\p{L}{2,}\d|^[A-Z]+\d{2,}[A-Z]*$|[a-z]{28}|(?:[A-Z][a-z]){5}/u;
/** Common field names that the rule above would take for ids. */
const WELL_KNOWN =
  /^(?:[a-z]+[_-])*(?:sha-?(?:1|256|512)|x509|iso[_-]?\d+(?:_\d)?|p\d\d|i18n|line[_-]?\d|address[_-]?\d)$/i;
/** Such as `image_48` or `Created At`. */
const ODD_FIELD_NAME = /^(?:[a-z]+(?:_[a-z]+)*_\d{1,3}|[A-Z][a-z]+ (?:At|By|On|Date|Time|Name|Type|I[Dd]|U[Rr][Ll]))$/;
const MANY_ALIKE = 24;

/** Whether an object's keys are data, such as ids, dates, paths or names, which must not be stored. In doubt, they are. */
export function isKeyedByData(entries: readonly [string, unknown][]): boolean {
  // Values of several kinds are a structure's, so its keys get more benefit of the doubt.
  const isMixed =
    entries.length > 2 && new Set(entries.flatMap(([, value]) => (value === null ? [] : typeof value))).size > 1;
  if (isMixed) return entries.some(([key]) => !isFieldName(key) && !ODD_FIELD_NAME.test(key));
  return (
    entries.some(([key, value]) => !isFieldName(key) || namesItself(key, value)) ||
    areAllAlike(entries.map(([, value]) => value))
  );
}

function isFieldName(key: string): boolean {
  return FIELD_NAME.test(key) && key !== "__proto__" && (!ID_LIKE.test(key) || WELL_KNOWN.test(key));
}

/** As in `{ ada: { login: "ada" } }`. */
function namesItself(key: string, value: unknown): boolean {
  return (
    isJsonObject(value) &&
    Object.entries(value).some(([inner, item]) => item === key && !/type|kind|object|role/i.test(inner))
  );
}

/** Two objects with the same keys, or many values of one type, are a collection more often than a structure. */
function areAllAlike(values: readonly unknown[]): boolean {
  const [first] = values;
  const outline = (value: unknown): string =>
    isJsonObject(value) ? `{${Object.keys(value).sort().join()}` : Array.isArray(value) ? "[" : typeof value;
  const least = isJsonObject(first) && Object.keys(first).length > 0 ? 2 : MANY_ALIKE;
  const common = outline(first);
  return values.length >= least && values.every((value) => outline(value) === common);
}
