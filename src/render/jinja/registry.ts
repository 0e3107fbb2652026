// Every filter and test by name, and the filters that look up another by its name.
import { pathReader } from "./attributes.ts";
import { andThen, mapInOrder } from "../../base/async/awaitable.ts";
import type { Awaitable } from "../../base/async/awaitable.ts";
import { keywordsOf, table } from "./builtin.ts";
import type { Builtin, BuiltinTable, Implementation } from "./builtin.ts";
import { FinalError, TemplateError } from "./errors.ts";
import { COMBINING_FILTERS } from "./filters/combine.ts";
import { DATA_FILTERS } from "./filters/data.ts";
import { DIGEST_FILTERS } from "./filters/digest.ts";
import { MARKUP_FILTERS } from "./filters/markup.ts";
import { NETWORK_FILTERS } from "./filters/network.ts";
import { NUMBER_FILTERS } from "./filters/number.ts";
import { SEQUENCE_FILTERS } from "./filters/sequence.ts";
import { SERIALIZING_FILTERS } from "./filters/serialize.ts";
import { TEXT_FILTERS } from "./filters/text.ts";
import { TIME_FILTERS } from "./filters/time.ts";
import { calculate } from "./values/arithmetic.ts";
import { compare, equals } from "./values/compare.ts";
import { asDict, asNumber, asText, isCollection, itemsOf, truthy } from "./values/convert.ts";
import { str } from "./values/print.ts";
import { Pattern } from "./values/regex.ts";
import { isLower, isUpper } from "./values/strings.ts";
import { Dict, isFloat, isInteger, numeric, TemplateObject, Undefined, ValueSet } from "./values/types.ts";
import type { Val } from "./values/types.ts";

export const FILTERS: BuiltinTable = new Map([
  ...COMBINING_FILTERS,
  ...DATA_FILTERS,
  ...DIGEST_FILTERS,
  ...MARKUP_FILTERS,
  ...NETWORK_FILTERS,
  ...NUMBER_FILTERS,
  ...SEQUENCE_FILTERS,
  ...SERIALIZING_FILTERS,
  ...TEXT_FILTERS,
  ...TIME_FILTERS,
  ...table("filter", {
    "map(*args, **named)": map,
    "select(*args, **named)": selector(true, false),
    "reject(*args, **named)": selector(false, false),
    "selectattr(*args, **named)": selector(true, true),
    "rejectattr(*args, **named)": selector(false, true),
  }),
]);

function hasRemainder(value: Val, divisor: Val, remainder: number): boolean {
  asNumber(value);
  return equals(calculate("%", value, divisor), remainder);
}

function isIterable(value: Val): boolean {
  return typeof value === "string" || value instanceof Uint8Array || isCollection(value);
}

export const TESTS: BuiltinTable = table("test", {
  "~defined": (value) => !(value instanceof Undefined),
  "~undefined": (value) => value instanceof Undefined,
  "~none": (value) => value === null,
  "~boolean": (value) => typeof value === "boolean",
  "~true": (value) => value === true,
  "~false": (value) => value === false,
  "~integer": isInteger,
  "~float": isFloat,
  "~number": (value) => numeric(value) !== undefined,
  "~string": (value) => typeof value === "string",
  "~mapping": (value) => value instanceof Dict,
  "~list": (value) => Array.isArray(value),
  "~sequence": (value) => isIterable(value) && !(value instanceof ValueSet),
  "~callable": (value) => value instanceof TemplateObject && value.invoke !== undefined,
  "~escaped": () => false,
  "~sameas(~other)": (value, other) => value === other,
  filter: (name) => FILTERS.has(str(name)),
  test: (name) => TESTS.has(str(name)),
  iterable: isIterable,
  odd: (value) => hasRemainder(value, 2, 1),
  even: (value) => hasRemainder(value, 2, 0),
  "divisibleby(num)": (value, divisor) => hasRemainder(value, divisor, 0),
  lower: (value) => isLower(str(value)),
  upper: (value) => isUpper(str(value)),
  "in(seq)": (value, container) => compare("in", value, container),
  "==|eq|equalto(other)": (value, other) => compare("==", value, other),
  "!=|ne(other)": (value, other) => compare("!=", value, other),
  "<|lt|lessthan(other)": (value, other) => compare("<", value, other),
  "<=|le(other)": (value, other) => compare("<=", value, other),
  ">|gt|greaterthan(other)": (value, other) => compare(">", value, other),
  ">=|ge(other)": (value, other) => compare(">=", value, other),
  "match(rgx, ignorecase?, multiline?)": (text, pattern, ignorecase, multiline) =>
    new Pattern(pattern, ignorecase, multiline).groups(asText(text), true) !== null,
});

export const BUILTINS = { filter: FILTERS, test: TESTS };
export type BuiltinRole = keyof typeof BUILTINS;

const DOES_IO =
  /^(dns_check|file_hashsum|get_uid|http_query|is_(bin_file|empty|text_file)|list_files|which)$/;
const UNSUPPORTED = /^(json_(de|en)code_(dict|list)|json_query|mysql_to_dict|xml)$/;

export function builtin(role: BuiltinRole, name: string): Builtin {
  const found = BUILTINS[role].get(name);
  if (!found) throw new FinalError(unknownBuiltin(role, name));
  return found;
}

export function unknownBuiltin(role: BuiltinRole, name: string): string {
  if (role === "filter" && DOES_IO.test(name)) {
    return `the filter '${name}' is not supported: a template reaches files and the network only through salt[...]`;
  }
  return role === "filter" && UNSUPPORTED.test(name)
    ? `the filter '${name}' is not supported`
    : `there is no ${role} named ${quoteName(name)}`;
}

/** As in Jinja, a false value such as None has no items. */
function itemsIfAny(value: Val): readonly Val[] {
  return truthy(value) ? itemsOf(value) : [];
}

function selector(keep: boolean, byAttribute: boolean): Implementation {
  return (value, args, named) => {
    const [attribute, name, ...rest] = byAttribute ? itemsOf(args) : [null, ...itemsOf(args)];
    if (attribute === undefined) throw new TemplateError("the name of an attribute is missing");
    const [items, read, keywords] = [itemsIfAny(value), pathReader(attribute), keywordsOf(asDict(named))];
    const verdicts = mapInOrder(items, (item) =>
      name === undefined ? read(item) : builtin("test", asText(name))(read(item), rest, keywords),
    );
    return andThen(verdicts, (passed) => items.filter((_, at) => truthy(passed[at] ?? null) === keep));
  };
}

function map(value: Val, args: Val, named: Val): Awaitable<Val> {
  const [name, ...rest] = itemsOf(args);
  const keywords = keywordsOf(asDict(named));
  if (name !== undefined)
    return mapInOrder(itemsIfAny(value), (item) => builtin("filter", asText(name))(item, rest, keywords));
  const attribute = keywords.get("attribute");
  if (attribute === undefined) throw new TemplateError("it needs the name of a filter, or attribute=");
  for (const key of keywords.keys()) {
    if (key !== "attribute" && key !== "default") throw new TemplateError(`there is no argument '${key}'`);
  }
  return itemsIfAny(value).map(pathReader(attribute, keywords.get("default")));
}

/** Quotes text that was given as a name, unless it looks like data passed there by mistake. */
function quoteName(name: string): string {
  return /^[\w.]{1,40}$/.test(name) ? `'${name}'` : "like that";
}
