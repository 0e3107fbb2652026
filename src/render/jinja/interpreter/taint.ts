// Taint tracking: follows which text is the template's own and which is data, through variables, macros, operators
// and filters. Expressions see true values. Each text that the template made is also remembered, by its content,
// with placeholders for the data in it. Text that is not remembered is data.
import { resultOrUndefined } from "../../../base/errors.ts";
import { fillPlaceholders, locateValues, placeholder } from "../../escaping/placeholders.ts";
import type { DataRule, PrintedValue } from "../../escaping/placeholders.ts";
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import type { Builtin } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { MAX_TEXT } from "../limits.ts";
import { str } from "../values/print.ts";
import { Dict, isTuple, Tuple } from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";

export const ESCAPERS = ["e", "escape", "forceescape", "xmlattr"];
const SERIALIZERS = [
  "yaml",
  "json",
  "tojson",
  "yaml_encode",
  "yaml_dquote",
  "yaml_squote",
  "pprint",
  "python",
  "dict_to_sls_yaml_params",
];
/** How deep the operations that print the parts of a collection look into it. */
const DEPTHS: Readonly<Record<string, number>> = { join: 3, format: 2, format_map: 1, "%": 1, map: 1 };
const LONG_TEXT = 4096;
const NONE = /none/i;
const BARE_AMPERSAND = /&(?!#?\w+;)/;

/** As by `replace('&', '&amp;')`. */
function isEscapedByHand(replacement: Val | undefined, result: Val): boolean {
  const text = str(result);
  return (
    typeof replacement === "string" &&
    /^&#?\w+;$/.test(replacement) &&
    !text.includes("<") &&
    !BARE_AMPERSAND.test(text)
  );
}

export class TaintTracker {
  private readonly printed: PrintedValue[] = [];
  private readonly placeholderTexts = new PlaceholderTexts();

  constructor(
    private readonly rule: DataRule,
    private readonly place: () => PrintedValue["place"],
  ) {}

  literal(text: Val): void {
    if (typeof text !== "string") return;
    // A lone 'R&D' is meant as text, wherever it stands.
    if (this.rule.syntax.test(text) && (text.includes("\n") || !BARE_AMPERSAND.test(text)))
      this.placeholderTexts.set(text, text);
  }

  /** What to output for a value. */
  print(value: Val, name: () => string | undefined): string {
    if (typeof value === "number") return str(value);
    const text = str(value);
    const written = value === null ? undefined : this.placeholderTexts.get(text);
    if (written !== undefined) return written;
    if (!this.rule.isStrict && value !== null && !this.isRisky(text)) return text;
    return text && this.addPlaceholder({ text, isNull: value === null, name, place: undefined });
  }

  /** The true text of what a macro or a block wrote. */
  expand(written: string): string {
    const text = fillPlaceholders(written, this.printed);
    if (this.mayMatter(text)) this.placeholderTexts.set(text, written);
    return text;
  }

  joined(parts: readonly Val[], text: string): void {
    if (text.length <= LONG_TEXT && !this.mayMatter(text)) return;
    let written = "";
    for (const part of parts) written += str(this.withPlaceholders(part === null ? part : str(part), true));
    this.placeholderTexts.set(text, written);
  }

  /** `x|lower == 'none'` asks about a null, and prints none. */
  compared(value: Val): void {
    if (typeof value === "string" && /^none$/i.test(value)) this.placeholderTexts.forgetShort(value);
  }

  /** Runs a filter, a method of text or `%`. It is run again on the texts with placeholders, to see where the data went. */
  follow(name: string, run: Builtin, self: Val, args: readonly Val[], keywords: KeywordArgs): Awaitable<Val> {
    const result = run(self, args, keywords);
    const mayHoldText = result instanceof Promise || name === "map";
    if (!mayHoldText && (typeof result !== "string" || !this.mayMatter(result))) return result;
    return this.followResult(name, run, [self, args, keywords], result);
  }

  private followResult(
    name: string,
    run: Builtin,
    call: Parameters<Builtin>,
    made: Awaitable<Val>,
  ): Awaitable<Val> {
    return andThen(made, (result) => {
      const texts = name === "map" && Array.isArray(result) ? result : [result];
      const matters = (text: Val): text is string => typeof text === "string" && this.mayMatter(text);
      if (!texts.some(matters)) return result;
      const inputs = [call[0], ...call[1], ...call[2].values()];
      const remember = (written: string): void => this.placeholderTexts.set(str(result), written);
      if (name === "safe") remember(str(result));
      else if (inputs.includes(result)) return result;
      else if (SERIALIZERS.includes(name)) remember(this.serialized(inputs[0] ?? null, str(result)));
      else if (ESCAPERS.includes(name) || (name === "replace" && isEscapedByHand(inputs[2], result)))
        remember(this.addPlaceholder({ text: str(result), isEscaped: true, isNull: inputs[0] === null }));
      else {
        const withNulls = texts.some((text) => matters(text) && NONE.test(text));
        const again = this.runWithPlaceholders(name, run, call, withNulls);
        const forms = texts === result && Array.isArray(again) ? again : [again];
        texts.forEach((text, at) => {
          const written = forms[at];
          if (matters(text) && typeof written === "string") this.rememberRerun(text, written);
        });
      }
      return result;
    });
  }

  /** For text that `load_yaml` or `import_yaml` is about to parse. */
  checkYaml(written: string): void {
    if (!this.rule.isStrict) this.finish(written);
  }

  finish(written: string): string {
    return this.rule.fill(written, this.printed);
  }

  /** The line of the written text that a line of the finished one comes from. */
  writtenLine(written: string, line: number): number {
    const { text, spans } = locateValues(written, this.printed);
    const start = text.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const printedAbove = spans.map((span) => span.text.slice(0, Math.max(0, start - span.start))).join("");
    return line - (printedAbove.split("\n").length - 1);
  }

  /** A serializer may escape a placeholder, so it is not run on one. */
  private serialized(value: Val, text: string): string {
    const madeOf = typeof value === "string" ? str(this.withPlaceholders(value, false)) : undefined;
    const isOwn =
      typeof value === "string" && madeOf === value && this.placeholderTexts.get(value) !== undefined;
    return isOwn
      ? text
      : this.addPlaceholder({ text, madeOf: madeOf === value ? undefined : madeOf, isSerialized: true });
  }

  /** Nothing if no input matters: what the operation made of plain data, as a decoder does, is data. */
  private runWithPlaceholders(
    name: string,
    run: Builtin,
    [self, args, keywords]: Parameters<Builtin>,
    withNulls: boolean,
  ): Awaitable<Val> | undefined {
    let anyMatters = false;
    const substitute = (value: Val, depth: number): Val => {
      const inner = (item: Val): Val => substitute(item, depth - 1);
      if (depth > 0 && Array.isArray(value)) return value.map(inner);
      if (depth > 0 && value instanceof Tuple)
        return isTuple(value) ? new Tuple(value.items.map(inner)) : value.items.map(inner);
      if (depth > 0 && value instanceof Dict) {
        const printsKeys = name === "join" && depth === DEPTHS.join;
        return Dict.of(value.pairs().map(([key, item]) => [printsKeys ? inner(key) : key, inner(item)]));
      }
      const written = this.withPlaceholders(value, withNulls);
      anyMatters ||=
        written !== value || (typeof value === "string" && this.placeholderTexts.get(value) !== undefined);
      return written;
    };
    try {
      const input = (value: Val): Val =>
        substitute(value, Object.hasOwn(DEPTHS, name) ? Number(DEPTHS[name]) : 0);
      const [subject, positional] = [input(self), args.map(input)];
      const named = new Map(Array.from(keywords, ([key, value]) => [key, input(value)]));
      return anyMatters ? run(subject, positional, named) : undefined;
    } catch (error) {
      // An operation that cannot take a placeholder has read the data, and its result is data.
      if (error instanceof TemplateError) return undefined;
      throw error;
    }
  }

  private withPlaceholders(value: Val, withNulls: boolean): Val {
    if (value === null)
      return withNulls && this.rule.isStrict ? this.addPlaceholder({ text: "None", isNull: true }) : value;
    if (typeof value !== "string") return value;
    return (
      this.placeholderTexts.get(value) ?? (this.isRisky(value) ? this.addPlaceholder({ text: value }) : value)
    );
  }

  /** `written` is what an operation made of placeholders, and `text` what it made of the true values. */
  private rememberRerun(text: string, written: string): void {
    // Nothing if a filter such as `replace` has changed a placeholder's digits.
    const filled = resultOrUndefined(() => fillPlaceholders(written, this.printed));
    if (filled === undefined) return;
    this.placeholderTexts.set(
      text,
      filled === text ? written : this.addPlaceholder({ text, madeOf: written }),
    );
  }

  private isRisky(text: string): boolean {
    return this.rule.syntax.test(text) || text.includes("\uFDD0");
  }

  private mayMatter(text: string): boolean {
    return this.isRisky(text) || (this.rule.isStrict && NONE.test(text));
  }

  private addPlaceholder(value: PrintedValue): string {
    value.place = this.place();
    return placeholder(this.printed.push(value) - 1);
  }
}

/** For each text that a template has made, the same with placeholders. */
class PlaceholderTexts {
  private readonly short = new Map<string, string>();
  /**
   * Text that is added to in a loop is a new long string each time. To hash it would copy it whole, so these
   * are compared one by one, the latest first, and the oldest are forgotten.
   */
  private readonly long: { text: string; written: string }[] = [];
  private longCharacters = 0;

  get(text: string): string | undefined {
    // To look it up would hash it.
    if (text.length <= LONG_TEXT) return this.short.size > 0 ? this.short.get(text) : undefined;
    return this.long.findLast((each) => each.text === text)?.written;
  }

  set(text: string, written: string): void {
    if (text.length <= LONG_TEXT) return void this.short.set(text, written);
    this.long.push({ text, written });
    this.longCharacters += text.length;
    while (this.longCharacters > 2 * MAX_TEXT) this.longCharacters -= this.long.shift()?.text.length ?? 0;
  }

  forgetShort(text: string): void {
    this.short.delete(text);
  }
}
