type Locales = string | string[] | null | undefined;
type Options = Record<string, unknown> | null | undefined;
type Formatter = Record<string, unknown>;
type FormatterClass = (new (locales?: unknown, options?: unknown) => Formatter) &
  Pick<typeof Intl.Collator, "supportedLocalesOf">;

const CLASSES = /^(Collator|DisplayNames|PluralRules|Segmenter|(DateTime|List|Number|RelativeTime)Format)$/;
const METHODS = /^(compare|of|segment|resolvedOptions|select(Range)?|format(Range)?(ToParts)?)$/;
const LOCALE_PARTS = "baseName language script region calendar caseFirst collation hourCycle numberingSystem numeric";
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];
const MAX_FORMATTERS = 100;
/** The host builds an object for each segment, outside the script's memory limit. */
const MAX_SEGMENTED = 100_000;

/** Making a formatter takes far longer than using it, and a sort uses one many times. */
const formatters = new Map<string, Formatter>();

/** The host's side of globals/intl.ts. JSON has turned each absent argument into null. */
export const INTL_HELPERS = {
  intl([kind, locales, options]: [string, Locales, Options], method: string, args: [string, string][]): unknown {
    if (!METHODS.test(method)) throw new TypeError(`Intl has no method ${method}.`);
    const values = args.map(untagged);
    const formatter = formatterOf(kind, locales, options);
    if (method === "segment") return segmentsOf(formatter as unknown as Intl.Segmenter, String(values[0]));
    return Reflect.apply(formatter[method] as () => unknown, formatter, values);
  },
  dateText(method: string, time: string, locales: Locales, options: Options): string {
    const date = new Date(Number(time));
    if (method === "toString" || Number.isNaN(date.getTime())) return date.toString();
    if (method === "toTimeString") return date.toTimeString();
    const formatter = formatterOf("DateTimeFormat", locales, withDefaultFields(method, options ?? {}));
    return (formatter as unknown as Intl.DateTimeFormat).format(date);
  },
  locale(tag: string, options: Intl.LocaleOptions): object[] {
    const locale = new Intl.Locale(tag, options);
    return [
      { tag: String(locale), maximal: String(locale.maximize()), minimal: String(locale.minimize()) },
      Object.fromEntries(LOCALE_PARTS.split(" ").map((part) => [part, locale[part as keyof Intl.Locale]])),
    ];
  },
  supportedLocales: (kind: string, locales: Locales): string[] => classOf(kind).supportedLocalesOf(locales ?? []),
  canonicalLocales: (locales: Locales): string[] => Intl.getCanonicalLocales(locales ?? undefined),
  supportedValues: (key: "currency"): string[] => Intl.supportedValuesOf(key),
  toLocaleUpperCase: (text: string, locales: Locales): string => String(text).toLocaleUpperCase(locales ?? undefined),
  toLocaleLowerCase: (text: string, locales: Locales): string => String(text).toLocaleLowerCase(locales ?? undefined),
};

function classOf(kind: string): FormatterClass {
  if (!CLASSES.test(kind)) throw new TypeError(`Intl has no class ${kind}.`);
  return Reflect.get(Intl, kind) as FormatterClass;
}

function formatterOf(kind: string, locales: Locales, options: Options): Formatter {
  const key = JSON.stringify([kind, locales, options]);
  const formatter = formatters.get(key) ?? new (classOf(kind))(locales ?? undefined, options ?? undefined);
  if (formatters.size >= MAX_FORMATTERS) formatters.clear();
  // Options can be padded to any size, and the cache outlives the script.
  if (key.length < 1_000) formatters.set(key, formatter);
  return formatter;
}

function untagged([type, text]: [string, string]): unknown {
  if (type === "undefined") return undefined;
  if (type === "object" && text === "null") return null;
  return type === "number" ? Number(text) : type === "bigint" ? BigInt(text) : text;
}

function segmentsOf(segmenter: Intl.Segmenter, text: string): object[] {
  if (text.length > MAX_SEGMENTED) throw new RangeError(`The sandbox segments at most ${MAX_SEGMENTED} characters.`);
  return Array.from(segmenter.segment(text), ({ segment, index, isWordLike }) => ({ segment, index, isWordLike }));
}

/** Adds the fields that a Date's `toLocale…` method shows when the options name none, as ECMA-402 defines them. */
function withDefaultFields(method: string, options: Record<string, unknown>): Record<string, unknown> {
  const [hasDate, hasTime] = [method !== "toLocaleTimeString", method !== "toLocaleDateString"];
  if (!hasDate && "dateStyle" in options) throw new TypeError("Invalid option : dateStyle");
  if (!hasTime && "timeStyle" in options) throw new TypeError("Invalid option : timeStyle");
  const fields = ["dateStyle", "timeStyle", ...(hasDate ? DATE_FIELDS : []), ...(hasTime ? TIME_FIELDS : [])];
  if (fields.some((field) => field in options)) return options;
  const shown = [...(hasDate ? ["year", "month", "day"] : []), ...(hasTime ? ["hour", "minute", "second"] : [])];
  return { ...options, ...Object.fromEntries(shown.map((field) => [field, "numeric"])) };
}
