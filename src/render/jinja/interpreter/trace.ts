// With bound values, expressions see true values, and only the output holds placeholders. This file traces which
// values are the template's own text, by where they come from and never by their content.
import { hasPlaceholder } from "../../escaping/bound-values.ts";
import type { BoundValues } from "../../escaping/bound-values.ts";
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { FinalError } from "../errors.ts";
import { isLoader, loadBound } from "../filters/serialize.ts";
import type { Expression, Node } from "../syntax/ast.ts";
import { toPlain, truthy } from "../values/convert.ts";
import { str } from "../values/print.ts";
import { TemplateObject } from "../values/types.ts";
import type { Val } from "../values/types.ts";
import { once } from "./code.ts";
import { compileFilter, evaluate, invoke, withArguments } from "./evaluate.ts";
import type { TemplateScope } from "./scope.ts";
import { ESCAPERS } from "./taint.ts";

export interface Traced {
  value: Val;
  /** What to output for it, placeholders and all. Without it, the whole value gets one placeholder. */
  written?: string;
}

/** These print text that YAML would read back as the value that went in. */
const SERIALIZERS: ReadonlySet<string> = new Set(["json", "tojson", "yaml", "yaml_encode"]);
const QUOTERS: ReadonlySet<string> = new Set(["yaml_dquote", "yaml_squote"]);

const filterOf = once(compileFilter);
const callOf = once((node: Node<"call">) =>
  withArguments(node, ([callee, caller]: [Val, Val | undefined], args, keywords, scope) =>
    invoke(node, callee, args, keywords, scope, caller),
  ),
);

const untraced = (value: Val): Traced => ({ value });

export function outputOf({ value, written }: Traced, boundValues: BoundValues): string {
  return (
    written ?? boundValues.bind(str(value), value instanceof TemplateObject ? str(value) : toPlain(value))
  );
}

export function trace(node: Expression, scope: TemplateScope): Awaitable<Traced> {
  const { boundValues } = scope.render;
  if (!boundValues) return andThen(evaluate(node, scope), untraced);
  const opaque = (written?: string): Awaitable<Traced> =>
    andThen(evaluate(node, scope), (value) => ({ value, written }));
  switch (node.type) {
    case "literal":
      return opaque(typeof node.value === "string" ? node.value : undefined);
    case "name":
      return opaque(scope.placeholderTextOf(node.name));
    case "conditional":
      return andThen(evaluate(node.test, scope), (test) => {
        scope.at(node.test.line);
        const chosen = truthy(test) ? node.yes : node.no;
        return chosen ? trace(chosen, scope) : { value: "", written: "" };
      });
    case "call":
      return traceCall(node, scope);
    case "filter":
      return andThen(trace(node.target, scope), (target) => traceFilter(node, target, scope, boundValues));
    default:
      return opaque();
  }
}

export function traceCall(node: Node<"call">, scope: TemplateScope, caller?: Val): Awaitable<Traced> {
  return andThen(evaluate(node.target, scope), (callee) =>
    andThen(callOf(node)([callee, caller], scope), (value) => ({
      value,
      written: callee instanceof TemplateObject && callee.writes ? scope.render.lastCapture : undefined,
    })),
  );
}

function traceFilter(
  node: Node<"filter" | "test">,
  target: Traced,
  scope: TemplateScope,
  boundValues: BoundValues,
): Awaitable<Traced> {
  const { name } = node;
  const applyTo = (value: Val): Awaitable<Val> => filterOf(node)(value, scope);
  if (isLoader(name)) {
    scope.at(node.line);
    if (target.written && hasPlaceholder(target.written))
      return { value: loadBound(target.written, boundValues) };
    if (target.written === undefined && !isPartOfVariable(node.target, scope)) {
      throw new FinalError(
        `here ${name} reads only a block or one field of the event, because text pieced together could be ` +
          `given another structure by the event; use {% ${name} as x %}...{% endload %}`,
      );
    }
  }
  return andThen(applyTo(target.value), (value): Awaitable<Traced> => {
    if (name === "safe")
      return {
        value,
        written: target.written ?? boundValues.bind(str(value), toPlain(value), { isSafe: true }),
      };
    if (ESCAPERS.includes(name))
      return { value, written: boundValues.bind(str(value), str(value), { isEscaped: true }) };
    if (QUOTERS.has(name)) return { value, written: boundValues.bind(str(value), str(target.value)) };
    if (SERIALIZERS.has(name) || (name === "lower" && typeof target.value === "boolean"))
      return { value, written: boundValues.bind(str(value), toPlain(target.value)) };
    // `indent` is there to fit text into the YAML around it, so it moves the template's text and leaves the values alone.
    if (name === "indent" && node.args.values.every(({ type }) => type === "literal"))
      return andThen(applyTo(outputOf(target, boundValues)), (written) => ({ value, written: str(written) }));
    return { value };
  });
}

function isPartOfVariable(node: Expression, scope: TemplateScope): boolean {
  if (node.type === "attribute" || node.type === "item") return isPartOfVariable(node.target, scope);
  return node.type === "name" && scope.isGiven(node.name);
}
