import type { SourceError } from "../../../base/errors.ts";
import { MAX_INTEGER_BITS } from "../limits.ts";
import { BUILTINS, unknownBuiltin } from "../registry.ts";
import type { BuiltinRole } from "../registry.ts";
import type { CompareOperator } from "../values/compare.ts";
import { parseInteger } from "../values/numbers.ts";
import { LETTER_ESCAPES } from "../../../base/regex/replacement.ts";
import { float } from "../values/types.ts";
import type { Val } from "../values/types.ts";
import type { Arguments, Expression, Node } from "./ast.ts";
import { Tokens } from "./tokens.ts";

const COMPARISONS: readonly CompareOperator[] = ["==", "!=", "<", "<=", ">", ">=", "in"];
const NO_ARGUMENTS: Arguments = { values: [] };
export const CONSTANTS: ReadonlyMap<string, Val> = new Map([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);
const ESCAPE = /\\([0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs;
const SIMPLE_ESCAPES: Readonly<Record<string, string>> = { "\n": "", "'": "'", '"': '"', ...LETTER_ESCAPES };

/** One method for each level of precedence, loosest first. */
export class ExpressionParser extends Tokens {
  /** Unknown filters and tests. One under an `if` is dropped from here, and fails only if it is reached. */
  readonly unknown: SourceError[] = [];
  /** Every variable read so far, in order. */
  readonly namesRead: string[] = [];

  /** An expression, or several with commas between them. */
  tuple(item = (): Expression => this.expression()): Expression {
    const first = item();
    if (!this.sees(",")) return first;
    const items = [first];
    while (this.take(",") && !["}}", "%}", ")"].some((end) => this.sees(end))) items.push(item());
    return { type: "tuple", items, line: first.line };
  }

  expression(): Expression {
    return this.nested(() => {
      const unknownBefore = this.unknown.length;
      let yes = this.or();
      while (this.take("if")) {
        const test = this.or();
        const no = this.take("else") ? this.expression() : undefined;
        yes = { type: "conditional", test, yes, no, line: yes.line };
        this.unknown.length = unknownBefore;
      }
      return yes;
    });
  }

  or(): Expression {
    return this.binary(["or"], () => this.binary(["and"], () => this.not()));
  }

  /** `name(args)`, applied to the target. The `|` is already taken. */
  filter(target: Expression): Expression {
    const { line } = this;
    const name = this.builtinName("filter", line);
    return { type: "filter", target, name, args: this.sees("(") ? this.arguments() : NO_ARGUMENTS, line };
  }

  private not(): Expression {
    const { line } = this;
    if (!this.take("not")) return this.comparison();
    return { type: "not", target: this.nested(() => this.not()), line };
  }

  private comparison(): Expression {
    const left = this.sum();
    const links = [];
    for (;;) {
      const operator = this.take("not", "in") ? "not in" : this.operator(COMPARISONS);
      if (!operator) return links.length ? { type: "compare", left, links, line: left.line } : left;
      links.push({ operator, right: this.sum() } as const);
    }
  }

  private sum(): Expression {
    return this.binary(["+", "-"], () => this.concatenation());
  }

  private concatenation(): Expression {
    const first = this.product();
    const items = [first];
    while (this.take("~")) items.push(this.product());
    return items.length > 1 ? { type: "concat", items, line: first.line } : first;
  }

  private product(): Expression {
    return this.binary(["*", "/", "//", "%"], () => this.binary(["**"], () => this.filtered()));
  }

  private binary(operators: readonly Node<"binary">["operator"][], operand: () => Expression): Expression {
    let left = operand();
    for (let operator = this.operator(operators); operator; operator = this.operator(operators)) {
      left = { type: "binary", operator, left, right: operand(), line: left.line };
    }
    return left;
  }

  private operator<T extends string>(choices: readonly T[]): T | undefined {
    const found = this.peek().text as T;
    return choices.includes(found) && this.take(found) ? found : undefined;
  }

  private filtered(): Expression {
    let target = this.unary();
    for (;;) {
      if (this.take("|")) target = this.filter(target);
      else if (this.take("is")) target = this.test(target);
      else if (this.sees("(")) target = this.call(target);
      else return target;
    }
  }

  private test(target: Expression): Expression {
    const { line } = this;
    const negated = this.take("not");
    const name = this.builtinName("test", line);
    const { type, text } = this.peek();
    const bareArgument =
      type === "name"
        ? !["and", "or", "if", "else", "is"].includes(text)
        : ["string", "integer", "float"].includes(type) || this.sees("[") || this.sees("{");
    let args = NO_ARGUMENTS;
    if (this.sees("(")) args = this.arguments();
    else if (bareArgument) args = { values: [this.postfix(this.primary())] };
    const test: Expression = { type: "test", target, name, args, line };
    return negated ? { type: "not", target: test, line } : test;
  }

  private unary(): Expression {
    const { line } = this;
    const sign = this.operator(["-", "+"]);
    if (!sign) return this.postfix(this.primary());
    return { type: sign === "-" ? "negate" : "plus", target: this.nested(() => this.unary()), line };
  }

  private primary(): Expression {
    const { line } = this;
    const value = this.literal();
    if (value !== undefined) return { type: "literal", value, line };
    if (this.peek().type === "name") {
      const name = this.name();
      this.namesRead.push(name);
      return { type: "name", name, line };
    }
    if (this.take("[")) return { type: "list", items: this.list("]", () => this.expression()), line };
    if (this.take("{")) return { type: "dict", items: this.list("}", () => this.pair()).flat(), line };
    if (this.take("(", ")")) return { type: "tuple", items: [], line };
    if (!this.take("(")) throw this.unexpected("an expression");
    const inner = this.tuple();
    this.expect(")");
    return inner;
  }

  /** Takes a constant, a number or a run of strings, if one comes next. */
  private literal(): Val | undefined {
    const { type, text } = this.peek();
    if (type === "name" && CONSTANTS.has(text)) return CONSTANTS.get(this.next().text);
    if (type === "float") return float(Number(this.next().text.replaceAll("_", "")));
    if (type === "integer") {
      if (text.length > MAX_INTEGER_BITS / 4) throw this.error("an integer has too many digits");
      return parseInteger(this.next().text, 0);
    }
    if (type !== "string") return undefined;
    let joined = "";
    for (; this.peek().type === "string"; this.next()) joined += this.unescape(this.peek().text);
    return joined;
  }

  private unescape(quoted: string): string {
    return quoted.slice(1, -1).replace(ESCAPE, (whole, code: string) => {
      if (!/^[0-7xuUN]/.test(code)) return SIMPLE_ESCAPES[code] ?? whole;
      const point = /^\d/.test(code) ? parseInt(code, 8) : parseInt(code.slice(1), 16);
      if (point <= 0x10ffff) return String.fromCodePoint(point);
      throw this.error(
        "a string has a \\x, \\u or \\U escape that is not valid, or \\N, which is not supported",
      );
    });
  }

  private pair(): Expression[] {
    const key = this.expression();
    this.expect(":");
    return [key, this.expression()];
  }

  private postfix(start: Expression): Expression {
    for (let target = start; ;) {
      const { line } = this;
      if (this.sees("(")) target = this.call(target);
      else if (this.take("[")) target = this.subscript(target, line);
      else if (!this.take(".")) return target;
      else if (this.peek().type === "integer") target = { type: "item", target, key: this.primary(), line };
      else target = { type: "attribute", target, name: this.name(), line };
    }
  }

  private subscript(target: Expression, line: number): Expression {
    const none: Expression = { type: "literal", value: null, line };
    const bound = (): Expression => (this.sees(":") || this.sees("]") ? none : this.expression());
    const key = this.sees(":") ? none : this.tuple();
    const node: Expression = this.take(":")
      ? { type: "slice", items: [target, key, bound(), this.take(":") ? bound() : none], line }
      : { type: "item", target, key, line };
    this.expect("]");
    return node;
  }

  private call(target: Expression): Expression {
    const { line } = this;
    return { type: "call", target, args: this.arguments(), line };
  }

  private arguments(): Arguments {
    const names: (string | undefined)[] = [];
    this.expect("(");
    const values = this.list(")", () => {
      let name: string | undefined = this.operator(["*", "**"]);
      if (!name && this.sees("=", 1)) {
        name = this.name();
        this.next();
      }
      if (name ? names.includes(name) : names.at(-1)) {
        throw this.error(
          name ? `the argument '${name}' is given twice` : "a positional argument comes too late",
        );
      }
      names.push(name);
      return this.expression();
    });
    return names.some(Boolean) ? { values, names } : { values };
  }

  private builtinName(role: BuiltinRole, line: number): string {
    let name = this.name();
    while (this.take(".")) name += `.${this.name()}`;
    if (!BUILTINS[role].has(name)) this.unknown.push(this.error(unknownBuiltin(role, name), line));
    return name;
  }
}
