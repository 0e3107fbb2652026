import type { Awaitable } from "../../../base/async/awaitable.ts";
import { TemplateError } from "../errors.ts";
import type { MacroDefinition } from "../syntax/ast.ts";
import { Dict, TemplateObject, Tuple, Undefined } from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";
import type { Code } from "./code.ts";
import { Slots } from "./scope.ts";
import type { Jump, TemplateScope } from "./scope.ts";

/** What all calls of one macro share. */
export class MacroCode {
  readonly slots = new Slots();
  /** For each parameter, why it is undefined until it is given a value. */
  readonly unset: readonly string[];

  constructor(
    readonly definition: MacroDefinition,
    /** For each parameter, its default. */
    readonly fallbacks: readonly (Code | undefined)[],
    readonly body: Code<Jump>,
  ) {
    const { name: macro, parameters } = definition;
    this.unset = parameters.map(
      ({ name }) => `'${name}' is undefined: it was not passed to the macro '${macro}'`,
    );
  }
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
    const scope = this.closure.inner(this.code.slots);
    this.bind(args, keywords, scope);
    return scope.render.capture(() => this.run(scope, keywords, args.length));
  }

  /** Gives the parameters from `first` on their defaults, and then runs the body. */
  private run(scope: TemplateScope, keywords: KeywordArgs, first: number): Awaitable<Jump> {
    const { definition, fallbacks, body } = this.code;
    for (let at = first; at < fallbacks.length; at++) {
      const { name } = definition.parameters[at]!;
      const value = keywords.has(name) ? undefined : fallbacks[at]?.(scope);
      if (value instanceof Promise)
        return value.then((given) => (scope.set(name, given), this.run(scope, keywords, at + 1)));
      if (value !== undefined) scope.set(name, value);
    }
    return body(scope);
  }

  private bind(args: readonly Val[], keywords: KeywordArgs, scope: TemplateScope): void {
    const { definition, unset } = this.code;
    const { name: macro, parameters, uses } = definition;
    const unused = keywords.size ? new Map(keywords) : undefined;
    for (let at = 0; at < parameters.length; at++) {
      const { name } = parameters[at]!;
      const value = at < args.length ? args[at] : unused?.get(name);
      if (at >= args.length) unused?.delete(name);
      scope.set(name, value === undefined ? new Undefined(unset[at]) : value);
    }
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
  }
}
