import { integer } from "../../../base/values/value.ts";
import { TemplateError } from "../errors.ts";
import { checkBits, checkCount, checkLength, repeatText, work } from "../limits.ts";
import { isSetLike, ItemSet } from "./compare.ts";
import { asInteger, asNumber, itemsOf, looksNumeric, nearNumberError, sized } from "./convert.ts";
import { percentFormat } from "./format.ts";
import { defined, float, isFloat, isTuple, kind, numeric, Tuple, ValueSet } from "./types.ts";
import type { Val } from "./types.ts";

export type Operator = "+" | "-" | "*" | "/" | "//" | "%" | "**";

export function calculate(operator: Operator, leftOperand: Val, rightOperand: Val): Val {
  const left = defined(leftOperand);
  const right = defined(rightOperand);
  const a = numeric(left);
  const b = numeric(right);
  if (a !== undefined && b !== undefined) {
    if (!b && !Number.isNaN(b) && (operator === "/" || operator === "//" || operator === "%")) {
      throw new TemplateError("division by zero");
    }
    const inexact = isFloat(left) || isFloat(right) || operator === "/" || (operator === "**" && b < 0);
    return inexact ? float(withFloats(operator, Number(a), Number(b))) : withIntegers(operator, a, b);
  }
  if ((a !== undefined && looksNumeric(right)) || (b !== undefined && looksNumeric(left))) {
    throw nearNumberError();
  }
  const result = withSequences(operator, left, right);
  if (result !== undefined) return result;
  if (looksNumeric(left) && looksNumeric(right)) throw nearNumberError();
  const hint =
    operator === "+" && [left, right].some((side) => typeof side === "string") ? "; ~ joins as text" : "";
  throw new TemplateError(`${operator} does not work on ${kind(left)} and ${kind(right)}${hint}`);
}

export function sum(items: readonly Val[], start: Val = 0): Val {
  return items.reduce((total, item) => calculate("+", total, item), start);
}

export function negate(value: Val): Val {
  const number = asNumber(value);
  if (typeof number === "bigint") return -number;
  return isFloat(value) ? float(-number) : 0 - number;
}

/** Does not copy the text, so that building a string in a loop takes linear time. */
export function concatenate(left: string, right: string): string {
  checkLength(left.length + right.length);
  return left + right;
}

export function exactInteger(value: bigint): number | bigint {
  const result = integer(value);
  if (typeof result === "bigint") checkBits(bitLength(result));
  return result;
}

export function bitLength(value: bigint): number {
  work(16);
  return value === 0n ? 0 : (value < 0n ? -value : value).toString(2).length;
}

function withIntegers(operator: Operator, a: number | bigint, b: number | bigint): number | bigint {
  if (typeof a === "number" && typeof b === "number" && operator !== "**") {
    const quick = withFloats(operator, a, b);
    // Adding zero turns -0, which integers do not have, into 0.
    if (Number.isSafeInteger(quick) && Math.abs(a) < 2 ** 50) return quick + 0;
  }
  const [x, y] = [BigInt(a), BigInt(b)];
  if (operator === "+") return exactInteger(x + y);
  if (operator === "-") return exactInteger(x - y);
  if (operator === "*") return exactInteger(x * y);
  if (operator === "**") {
    checkBits((bitLength(x) - 1) * Number(y));
    return exactInteger(x ** y);
  }
  const remainder = ((x % y) + y) % y;
  return integer(operator === "%" ? remainder : (x - remainder) / y);
}

function withFloats(operator: Operator, a: number, b: number): number {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "/") return a / b;
  if (operator === "**") {
    const power = a ** b;
    if (Number.isFinite(power) || !Number.isFinite(a + b)) return power;
    throw new TemplateError("** has no finite, real result here");
  }
  const rest = a % b;
  const remainder = rest === 0 ? 0 * Math.sign(b) : rest < 0 !== b < 0 ? rest + b : rest;
  return operator === "%" ? remainder : Math.round((a - remainder) / b);
}

function withSequences(operator: Operator, left: Val, right: Val): Val | undefined {
  if (operator === "%" && typeof left === "string") return percentFormat(left, right);
  if (operator === "*") return numeric(left) === undefined ? repeated(left, right) : repeated(right, left);
  if (operator === "-" && isSetLike(left) && (isSetLike(right) || left instanceof Tuple)) {
    const removed = new ItemSet(itemsOf(right));
    return new ValueSet(itemsOf(left).filter((item) => !removed.has(item)));
  }
  if (operator !== "+") return undefined;
  if (typeof left === "string" && typeof right === "string") return concatenate(left, right);
  if (Array.isArray(left) && Array.isArray(right)) return sized(left.concat(right));
  if (isTuple(left) && isTuple(right)) return sized(new Tuple(left.items.concat(right.items)));
  if (left instanceof Uint8Array && right instanceof Uint8Array) return sized(Buffer.concat([left, right]));
  return undefined;
}

function repeated(sequence: Val, count: Val): Val | undefined {
  if (numeric(count) === undefined) return undefined;
  if (typeof sequence === "string") return sized(repeatText(sequence, asInteger(count)));
  if (!Array.isArray(sequence) && !isTuple(sequence)) return undefined;
  const items = itemsOf(sequence);
  const length = items.length * Math.max(0, asInteger(count));
  checkCount(length);
  const result = sized(Array.from({ length }, (_, at) => items[at % items.length] ?? null));
  return Array.isArray(sequence) ? result : new Tuple(result);
}
