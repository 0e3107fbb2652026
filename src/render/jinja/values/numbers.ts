import { integer } from "../../../base/values/value.ts";
import { TemplateError } from "../errors.ts";
import { checkBits, work } from "../limits.ts";

const MAX_DECIMALS = 1100;
const PREFIXES: ReadonlyMap<string, number> = new Map(Object.entries({ "0b": 2, "0o": 8, "0x": 16 }));

/** Python's `int(text, base)`, or undefined where that fails. */
export function parseInteger(text: string, base = 10): number | bigint | undefined {
  const [, sign, written] = /^([+-]?)([0-9a-z_]+)$/.exec(text.trim().toLowerCase()) ?? [];
  if (written === undefined || written.includes("__")) return undefined;
  const announced = PREFIXES.get(written.slice(0, 2));
  const radix = base || (announced ?? 10);
  const body = announced === radix ? written.slice(2).replace(/^_/, "") : written;
  if (!body || body.startsWith("_") || body.endsWith("_") || radix < 2 || radix > 36) return undefined;
  const digits = body.replaceAll("_", "");
  for (const digit of digits) if (Number.isNaN(parseInt(digit, radix))) return undefined;
  checkBits(digits.length * Math.log2(radix));
  work(digits.length);
  // Ten digits at a time are exact in any radix.
  let value = 0n;
  for (let at = 0; at < digits.length; at += 10) {
    const part = digits.slice(at, at + 10);
    value = (value && value * BigInt(radix) ** BigInt(part.length)) + BigInt(parseInt(part, radix));
  }
  return integer(sign === "-" ? -value : value);
}

/** Python's `float(text)`, or undefined where that fails. */
export function parseDecimal(text: string): number | undefined {
  const bare = text.trim().replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(bare)) return Number(bare);
  if (/^[+-]?inf(inity)?$/i.test(bare)) return bare.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(bare) ? NaN : undefined;
}

export function truncate(value: number | bigint): number | bigint {
  if (typeof value === "bigint") return value;
  if (!Number.isFinite(value)) throw new TemplateError("infinity and NaN have no integer value");
  const whole = Math.trunc(value);
  // Adding zero turns -0 into 0.
  return Number.isSafeInteger(whole) ? whole + 0 : BigInt(whole);
}

/** `|value| * 10^decimals`, rounded exactly and with ties to even. JavaScript's toFixed rounds ties up. */
export function scaled(value: number | bigint, decimals: number): bigint {
  if (Math.abs(decimals) > MAX_DECIMALS)
    throw new TemplateError(`the precision is over the limit of ${MAX_DECIMALS}`);
  if (typeof value === "number" && !Number.isFinite(value))
    throw new TemplateError("infinity and NaN have no digits");
  let [whole, denominator] = [value < 0 ? -value : value, 1n];
  for (; typeof whole === "number" && !Number.isInteger(whole); denominator *= 2n) whole *= 2;
  const power = 10n ** BigInt(Math.abs(decimals));
  const numerator = BigInt(whole) * (decimals > 0 ? power : 1n);
  if (decimals < 0) denominator *= power;
  const [quotient, twiceRest] = [numerator / denominator, (numerator % denominator) * 2n];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n) ? quotient + 1n : quotient;
}

/** The next three write the magnitude only, as %f, %e and %g do. */
export function fixed(value: number, decimals: number): string {
  const digits = String(scaled(value, decimals)).padStart(decimals + 1, "0");
  return decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits;
}

export function scientific(value: number, decimals: number): string {
  let exponent = Number(value.toExponential(30).split("e")[1]);
  let digits = String(scaled(value, decimals - exponent)).padStart(decimals + 1, "0");
  if (digits.length > decimals + 1) [digits, exponent] = [digits.slice(0, -1), exponent + 1];
  const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return `${digits[0]}${decimals ? "." : ""}${digits.slice(1)}e${power}`;
}

export function general(
  value: number,
  significant: number,
  keepZeros: boolean,
  fixedBelow = significant,
): string {
  const long = scientific(value, significant - 1);
  const exponent = Number(long.split("e")[1]);
  const text = exponent >= -4 && exponent < fixedBelow ? fixed(value, significant - 1 - exponent) : long;
  return keepZeros || !text.includes(".") ? text : text.replace(/\.?0*(?=e|$)/, "");
}
