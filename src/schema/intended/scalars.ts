/** A number as `digits` times ten to the power of `exponent`. */
interface Decimal {
  digits: bigint;
  exponent: number;
}

/** JSON's syntax for a number, which leaves out text such as `007` or `0x10`. The bounds keep the arithmetic short. */
const NUMBER = /^(-?(?:0|[1-9]\d{0,399}))(?:\.(\d{1,400}))?(?:e([+-]?\d{1,3}))?$/i;

/** The same value as one of `types`, such as `5` for `"5"`. It is undefined unless the conversion loses nothing. */
export function scalarAs(value: unknown, types: readonly string[]): string | number | boolean | undefined {
  if (typeof value === "number" || typeof value === "boolean")
    return types.includes("string") ? String(value) : undefined;
  if (typeof value !== "string") return undefined;
  if (types.includes("boolean") && /^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  if (!types.includes("number") && !types.includes("integer")) return undefined;
  const number = Number(value);
  const pair = Math.abs(number) <= Number.MAX_SAFE_INTEGER ? aligned(value, String(number)) : undefined;
  return pair && pair[0] === pair[1] ? number : undefined;
}

/** Divides in decimal, because in binary floating point 19.99 / 0.01 is 1998.9999999999998. */
export function isMultipleOf(value: number | bigint, step: number): boolean {
  const pair = aligned(String(value), String(step));
  return pair !== undefined && pair[0] % pair[1] === 0n;
}

/** Scales two numbers by the same power of ten, so that both are integers. */
function aligned(first: string, second: string): [bigint, bigint] | undefined {
  const [a, b] = [decimalOf(first), decimalOf(second)];
  if (!a || !b) return undefined;
  const scaled = ({ digits, exponent }: Decimal): bigint =>
    digits * 10n ** BigInt(exponent - Math.min(a.exponent, b.exponent));
  return [scaled(a), scaled(b)];
}

function decimalOf(text: string): Decimal | undefined {
  const [, whole, fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  return whole ? { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length } : undefined;
}
