import { andThen, mapInOrder } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { TemplateError } from "../errors.ts";
import type { MacroDefinition } from "../syntax/ast.ts";
import { Dict, TemplateObject, Tuple, Undefined } from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";
import type { Code } from "./code.ts";
import type { Jump, Slots, TemplateScope } from "./scope.ts";

export interface MacroCode {
  definition: MacroDefinition;
  /** For each parameter, its default. */
  fallbacks: readonly (Code | undefined)[];
  body: Code<Jump>;
  slots: Slots;
}

export class Macro extends TemplateObject {
  override readonly writes = true;

  constructor(
    private readonly code: MacroCode,
    private readonly closure: TemplateScope,
  ) {
    super("a macro");
  }

  override attribute(name: string): Val | undefined {
    const { definition } = this.code;
    if (name === "name") return definition.name;
    if (name === "arguments") return new Tuple(definition.parameters.map((parameter) => parameter.name));
    if (!["catch_varargs", "catch_kwargs", "caller"].includes(name)) return undefined;
    return definition.uses.has(name.replace("catch_", ""));
  }

  override invoke(args: readonly Val[], keywords: KeywordArgs): Awaitable<Val> {
    const { definition, fallbacks, body, slots } = this.code;
    const scope = this.closure.inner(slots);
    const left = this.bind(args, keywords, scope);
    return scope.render.capture(() => {
      if (left.length === 0) return body(scope);
      const defaults = mapInOrder(left, (at) => {
        const [fallback, name = ""] = [fallbacks[at], definition.parameters[at]?.name];
        return andThen(fallback ? fallback(scope) : this.notGiven(name), (value) => scope.set(name, value));
      });
      return andThen(defaults, () => body(scope));
    });
  }

  /** Sets the arguments that were given, and returns the positions of the parameters that were not. */
  private bind(args: readonly Val[], keywords: KeywordArgs, scope: TemplateScope): number[] {
    const { name: macro, parameters, uses } = this.code.definition;
    const unused = keywords.size ? new Map(keywords) : undefined;
    const left: number[] = [];
    parameters.forEach(({ name }, at) => {
      const value = at < args.length ? args[at] : unused?.get(name);
      if (at >= args.length) unused?.delete(name);
      scope.set(name, value === undefined ? this.notGiven(name) : value);
      if (value === undefined) left.push(at);
    });
    if (uses.has("caller")) {
      const caller = unused?.get("caller");
      scope.set("caller", caller ?? new Undefined(`the macro '${macro}' was not used with {% call %}`));
      unused?.delete("caller");
    }
    if (uses.has("kwargs")) scope.set("kwargs", Dict.of(unused ?? []));
    else if (unused) {
      for (const name of unused.keys()) {
        const twice = parameters.some((parameter) => parameter.name === name);
        throw new TemplateError(
          `the macro '${macro}' ${twice ? "got two values for" : "has no argument"} '${name}'`,
        );
      }
    }
    if (uses.has("varargs")) scope.set("varargs", new Tuple(args.slice(parameters.length)));
    else if (args.length > parameters.length) {
      throw new TemplateError(`too many arguments: the macro '${macro}' takes ${parameters.length} at most`);
    }
    return left;
  }

  private notGiven(name: string): Undefined {
    return new Undefined(
      `'${name}' is undefined: it was not passed to the macro '${this.code.definition.name}'`,
    );
  }
}
