// NAPALM's validation language: compares what a getter returned with what is expected of it.
import { CommandError, entries, equal, isMapping, mapping, own } from "brine";
import type { Mapping, Value } from "brine";

type Compile = (pattern: string) => RegExp;
export type Report = Mapping & { complies: boolean };

const NUMBER = String.raw`\s*([-+]?\d+(?:\.\d*)?)\s*`;
const COMPARISON = new RegExp(`^(<=|>=|==|!=|<|>|)${NUMBER}$`);
const SPAN = new RegExp(`^${NUMBER}(<->|%)${NUMBER}$`);

/** Refuses what is malformed, at any depth, whether or not a device's data would reach it. */
export function checkExpected(expected: Value, path: string): void {
  if (Array.isArray(expected)) expected.forEach((item) => checkExpected(item, path));
  if (!isMapping(expected)) return;
  for (const [key, value] of entries(expected)) {
    if (key === "_mode" && value !== "strict") throw new CommandError(`${path}: _mode can only be strict`);
    if (key === "list" && Array.isArray(value) && fieldsOf(expected).length > 1)
      throw new CommandError(`${path}: only _mode can stand beside list`);
    checkExpected(value, `${path}:${String(key)}`);
  }
}

export function compare(expected: Value, actual: Value, compile: Compile): Report {
  if (isMapping(expected)) {
    const strict = expected._mode === "strict";
    const { list } = expected;
    if (Array.isArray(list)) {
      if (Array.isArray(actual)) return compareLists(list, actual, strict, compile);
    } else if (isMapping(actual)) return compareMappings(expected, actual, strict, compile);
  }
  return fits(expected, actual, compile)
    ? { complies: true }
    : { complies: false, expected_value: expected, actual_value: actual };
}

function fieldsOf(expected: Mapping): ReturnType<typeof entries> {
  return entries(expected).filter(([key]) => key !== "_mode");
}

function compareMappings(expected: Mapping, actual: Mapping, strict: boolean, compile: Compile): Report {
  const fields = fieldsOf(expected);
  const missing = fields.map(([key]) => key).filter((key) => own(actual, key) === undefined);
  const extra = strict
    ? entries(actual).flatMap(([key]) => (own(expected, key) === undefined ? [key] : []))
    : [];
  let complies = missing.length + extra.length === 0;
  const present = fields.flatMap(([key, wanted]) => {
    const found = own(actual, key);
    if (found === undefined) return [];
    const report = compare(wanted, found, compile);
    complies &&= report.complies;
    const verdict: Mapping =
      "present" in report
        ? { complies: report.complies, nested: true, ...(!report.complies && { diff: report }) }
        : { ...report, nested: false };
    return [[key, verdict] as const];
  });
  return { complies, present: mapping(present), missing, extra };
}

/** Each expected item needs an item of its own. One that fits several gives way to one that has no other. */
function compareLists(expected: Value[], actual: Value[], strict: boolean, compile: Compile): Report {
  const holders = new Map<number, Value>();
  const place = (wanted: Value, tried: Set<number>): boolean => {
    let at = actual.findIndex((item, index) => !holders.has(index) && fits(wanted, item, compile));
    if (at < 0) {
      at = actual.findIndex((item, index) => {
        if (!holders.has(index) || tried.has(index) || !fits(wanted, item, compile)) return false;
        return place(holders.get(index) ?? null, tried.add(index));
      });
    }
    if (at >= 0) holders.set(at, wanted);
    return at >= 0;
  };
  const [present, missing]: [Value[], Value[]] = [[], []];
  for (const wanted of expected) (place(wanted, new Set()) ? present : missing).push(wanted);
  const extra = strict ? actual.filter((_, index) => !holders.has(index)) : [];
  return { complies: missing.length + extra.length === 0, present, missing, extra };
}

function fits(expected: Value, actual: Value | undefined, compile: Compile): boolean {
  if (actual === undefined) return false;
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return false;
    return expected.every((item, index) => fits(item, actual[index], compile));
  }
  if (isMapping(expected)) {
    const strict = expected._mode === "strict";
    if (Array.isArray(expected.list))
      return Array.isArray(actual) && compareLists(expected.list, actual, strict, compile).complies;
    const fields = fieldsOf(expected);
    if (!isMapping(actual) || (strict && entries(actual).length !== fields.length)) return false;
    return fields.every(([key, wanted]) => fits(wanted, own(actual, key), compile));
  }
  if (equal(expected, actual)) return true;
  if (typeof actual === "object" || typeof actual === "boolean") return false;
  if (typeof expected === "string") return fitsText(expected, actual, compile);
  return typeof expected !== "object" && typeof expected !== "boolean" && String(expected) === String(actual);
}

function fitsText(expected: string, actual: string | number | bigint, compile: Compile): boolean {
  const text = String(actual);
  const number = text.trim() ? Number(actual) : NaN;
  const [, operator, bound] = COMPARISON.exec(expected) ?? [];
  if (operator || (bound && typeof actual !== "string"))
    return holds(number, operator || "==", Number(bound));
  const [, left, kind, right] = SPAN.exec(expected) ?? [];
  if (kind === "<->") return number >= Number(left) && number <= Number(right);
  if (kind === "%") return Math.abs(number - Number(right)) <= Math.abs((Number(right) * Number(left)) / 100);
  if (!/[\\^$*+?()[\]{}|]/.test(expected)) return contains(text, expected);
  try {
    return compile(expected).test(text);
  } catch (error) {
    // Not a pattern, so it was meant as it is written.
    if (error instanceof CommandError) return false;
    throw error;
  }
}

/** Never by cutting a number: 10.0.0.1 is not in 10.0.0.12, nor r1 in r10, nor 9 in 17.9. */
function contains(text: string, part: string): boolean {
  const cutsNumber = (at: number): boolean => at > 0 && /^\d\d$/.test(text.slice(at - 1, at + 1));
  const followsDot = (at: number): boolean => at > 1 && /^\d\.\d$/.test(text.slice(at - 2, at + 1));
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + 1))
    if (!cutsNumber(at) && !followsDot(at) && !cutsNumber(at + part.length)) return true;
  return false;
}

function holds(number: number, operator: string, bound: number): boolean {
  if (operator === "!=") return number < bound || number > bound;
  return number === bound
    ? operator.includes("=")
    : operator.startsWith("<")
      ? number < bound
      : operator.startsWith(">") && number > bound;
}
