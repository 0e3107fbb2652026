// Python's two ways to format text: `%` and `str.format`.
import { hexEscape, reprFloat } from "../../../base/values/repr.ts";
import { TemplateError } from "../errors.ts";
import { checkCount, checkLength, repeatText, work } from "../limits.ts";
import { asDict, asInteger, asNumber, characters, lengthOf } from "./convert.ts";
import { fixed, general, scientific, truncate } from "./numbers.ts";
import { repr, str } from "./print.ts";
import { character, substitute } from "./strings.ts";
import { Dict, isFloat, isTuple, numeric, wrongType } from "./types.ts";
import type { Val } from "./types.ts";

const CONVERSION = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;
const FIELD = /\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*)\}|[{}]/g;

/** One field of a `%` format, and the text before it. */
interface Conversion {
  before: string;
  key: string | undefined;
  flags: string;
  width: string | undefined;
  precision: string | undefined;
  type: string;
  /** Unless a `*` takes a part of it from the values. */
  spec?: FormatSpec;
}

/** A loop uses the same few formats again and again. */
const recentFormats = new Map<string, { fields: Conversion[]; end: string }>();
const [FORMATS_KEPT, LONGEST_KEPT] = [64, 256];

function parsePercent(template: string): { fields: Conversion[]; end: string } {
  const known = template.length <= LONGEST_KEPT && recentFormats.get(template);
  if (known) return known;
  const fields: Conversion[] = [];
  let [before, done] = ["", 0];
  for (const match of template.matchAll(CONVERSION)) {
    const [whole, key, flags = "", width, precision, type = ""] = match;
    before += template.slice(done, match.index);
    done = match.index + whole.length;
    work();
    if (whole === "%%") before += "%";
    else {
      const field: Conversion = { before, key, flags, width, precision, type, spec: undefined };
      if (width !== "*" && precision !== "*")
        field.spec = specOf(field, Number(width ?? 0), Number(precision));
      checkCount(fields.push(field));
      before = "";
    }
  }
  const parsed = { fields, end: before + template.slice(done) };
  if (recentFormats.size >= FORMATS_KEPT) recentFormats.clear();
  if (template.length <= LONGEST_KEPT) recentFormats.set(template, parsed);
  return parsed;
}

function specOf({ flags, precision, type }: Conversion, room: number, digits: number): FormatSpec {
  const left = flags.includes("-") || room < 0;
  const zeros = flags.includes("0") && !left && !/[srac]/.test(type);
  return {
    fill: zeros ? "0" : " ",
    align: left ? "<" : zeros ? "=" : ">",
    sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
    alternate: flags.includes("#"),
    width: Math.abs(room),
    grouping: "",
    precision: precision === undefined ? undefined : digits,
    type,
  };
}

/** Python's `template % operand`. */
export function percentFormat(template: string, operand: Val): string {
  const values = isTuple(operand) ? operand.items : [operand];
  let used = 0;
  const next = (): Val => {
    if (used >= values.length) throw new TemplateError("the % format has more fields than values");
    return values[used++] ?? null;
  };
  const { fields, end } = parsePercent(template);
  let text = "";
  for (const field of fields) {
    const { key, width, precision } = field;
    const spec =
      field.spec ??
      specOf(
        field,
        width === "*" ? asInteger(next()) : Number(width ?? 0),
        precision === "*" ? Math.max(0, asInteger(next())) : Number(precision),
      );
    const value = key === undefined ? next() : asDict(operand).get(key);
    if (value === undefined) throw new TemplateError("the % format names a key that the dict does not have");
    text += field.before + convert(value, spec);
    checkLength(text.length);
    work();
  }
  if (used < values.length && !(operand instanceof Dict) && !Array.isArray(operand)) {
    throw new TemplateError("the % format has fewer fields than values");
  }
  return text + end;
}

function convert(value: Val, spec: FormatSpec): string {
  const { type } = spec;
  if (type === "s" || type === "r" || type === "a") return formatText(show(value, type), spec);
  if (type === "d" || type === "i" || type === "u") return formatInteger(truncate(asNumber(value)), spec);
  if (/[eEfFgG]/.test(type)) return formatFloat(Number(asNumber(value)), spec);
  if (type === "c") {
    return formatText(typeof value === "string" && lengthOf(value) === 1 ? value : character(value), spec);
  }
  if (!RADIX.has(type) || type === "b")
    throw new TemplateError("the % format has an unknown conversion; write %% for a percent sign");
  if (isFloat(value)) throw wrongType("an integer", value);
  return formatInteger(asNumber(value), spec);
}

function show(value: Val, conversion: string): string {
  if (conversion === "s") return str(value);
  return conversion === "r" ? repr(value) : repr(value).replace(/[^\0-\x7f]/gu, hexEscape);
}

/** Python's `template.format(*values, **named)`. `member` reads the `.name` or `[key]` of a field. */
export function braceFormat(
  template: string,
  values: readonly Val[],
  named: Dict,
  member: (target: Val, attribute: string | undefined, key: Val) => Val | undefined,
): string {
  let [automatic, numbered] = [0, false];
  const argument = (name: string): Val | undefined => {
    if (!/^\d*$/.test(name)) return named.get(name);
    numbered ||= name !== "";
    const value = values[name === "" ? automatic++ : Number(name)];
    if (numbered && automatic) throw new TemplateError("a format cannot mix {} with {0}");
    return value;
  };
  const fill = ([whole, field]: RegExpExecArray): string => {
    if (whole === "{{" || whole === "}}") return whole.charAt(0);
    const parts = /^([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!([rsa]))?(?::(.*))?$/s.exec(field ?? "!");
    if (!parts) throw new TemplateError("the format has a stray brace or a field that is not valid");
    const [, name = "", path = "", conversion, spec = ""] = parts;
    let value = argument(name);
    for (const [, attribute, key = ""] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)) {
      if (value === undefined) break;
      value = member(value, attribute, /^\d+$/.test(key) ? Number(key) : key);
    }
    if (value === undefined) throw new TemplateError("the format has a field with no value");
    return formatValue(conversion ? show(value, conversion) : value, substitute(spec, FIELD, fill));
  };
  return substitute(template, FIELD, fill);
}

/** How to lay out one value. Both `%` and `str.format` come down to this. */
interface FormatSpec {
  fill: string;
  align: string | undefined;
  sign: string;
  alternate: boolean;
  width: number;
  grouping: string;
  precision: number | undefined;
  type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([bcdeEfFgGnosxX%])?$/su;
const RADIX: ReadonlyMap<string, number> = new Map(Object.entries({ b: 2, o: 8, x: 16, X: 16 }));

/** Python's `format(value, spec)`. */
function formatValue(value: Val, text: string): string {
  if (text === "") return str(value);
  const found = SPEC.exec(text);
  if (!found) throw new TemplateError("a format specification is not valid");
  const [, fill, align, sign = "", alternate, zero, width, grouping = "", precision, type = ""] = found;
  const spec: FormatSpec = {
    fill: fill ?? zero ?? " ",
    align: align ?? (zero && typeof value !== "string" ? "=" : undefined),
    sign,
    alternate: Boolean(alternate),
    width: Number(width ?? 0),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  if (typeof value === "string" && (type === "" || type === "s")) {
    if (sign || alternate || grouping || align === "=")
      throw new TemplateError("this format is for numbers, not text");
    return formatText(value, spec);
  }
  if (type === "s") throw wrongType("text", value);
  if (type === "" && numeric(value) === undefined) throw wrongType("text or a number", value);
  const number = asNumber(value);
  if (/[eEfFgG%]/.test(type) || (isFloat(value) && /^n?$/.test(type)))
    return formatFloat(Number(number), spec);
  if (isFloat(value)) throw wrongType("an integer", value);
  if (precision !== undefined) throw new TemplateError("an integer format takes no precision");
  return type === "c" ? pad("", character(value), spec, ">") : formatInteger(number, spec);
}

function formatText(text: string, spec: FormatSpec): string {
  const kept = spec.precision === undefined ? text : characters(text).slice(0, spec.precision);
  return pad("", typeof kept === "string" ? kept : kept.join(""), spec, "<");
}

function formatInteger(value: number | bigint, spec: FormatSpec): string {
  const radix = RADIX.get(spec.type) ?? 10;
  checkLength(spec.precision ?? 0);
  const digits = (value < 0 ? -value : value).toString(radix).padStart(spec.precision ?? 0, "0");
  const prefix = signOf(value < 0, spec) + (spec.alternate && radix !== 10 ? `0${spec.type}` : "");
  return padNumber(prefix, spec.type === "X" ? digits.toUpperCase() : digits, "", spec, radix === 10 ? 3 : 4);
}

function formatFloat(value: number, spec: FormatSpec): string {
  const magnitude = Math.abs(spec.type === "%" ? value * 100 : value);
  let text = Number.isFinite(magnitude) ? floatDigits(magnitude, spec) : reprFloat(magnitude);
  if (spec.alternate && !text.includes(".")) text = text.replace(/^\d+/, "$&.");
  if (/[EFG]/.test(spec.type)) text = text.toUpperCase();
  const whole = /^\d*/.exec(text)?.[0] ?? "";
  const rest = text.slice(whole.length) + (spec.type === "%" ? "%" : "");
  return padNumber(signOf(value < 0 || Object.is(value, -0), spec), whole, rest, spec, 3);
}

function floatDigits(value: number, { type, precision, alternate }: FormatSpec): string {
  if (/[fF%]/.test(type)) return fixed(value, precision ?? 6);
  if (/[eE]/.test(type)) return scientific(value, precision ?? 6);
  const significant = (precision ?? 6) || 1;
  if (type !== "") return general(value, significant, alternate);
  if (precision === undefined) return reprFloat(value);
  return general(value, significant, alternate, significant - 1).replace(/^\d+$/, "$&.0");
}

function signOf(negative: boolean, spec: FormatSpec): string {
  return negative ? "-" : spec.sign === "-" ? "" : spec.sign;
}

function padNumber(prefix: string, whole: string, rest: string, spec: FormatSpec, groupSize: number): string {
  if (!spec.grouping) return pad(prefix, whole + rest, spec, ">");
  checkLength(spec.width);
  // Leading zeros are grouped like any other digit.
  const room = spec.fill === "0" && spec.align === "=" ? spec.width - prefix.length - rest.length : 0;
  const digits = whole.padStart(room - Math.floor((room - 1) / (groupSize + 1)), "0");
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= groupSize) {
    groups.push(digits.slice(Math.max(0, end - groupSize), end));
  }
  return pad(prefix, groups.reverse().join(spec.grouping) + rest, spec, ">");
}

function pad(prefix: string, body: string, spec: FormatSpec, usualAlign: string): string {
  const missing = spec.width && spec.width - prefix.length - characters(body).length;
  if (missing <= 0) return prefix + body;
  const align = spec.align ?? usualAlign;
  if (align === "=") return prefix + repeatText(spec.fill, missing) + body;
  const before = align === "<" ? 0 : align === ">" ? missing : Math.floor(missing / 2);
  return repeatText(spec.fill, before) + prefix + body + repeatText(spec.fill, missing - before);
}
