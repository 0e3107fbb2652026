import type { Awaitable } from "../../base/async/awaitable.ts";
import { FinalError, TemplateError } from "./errors.ts";
import { work } from "./limits.ts";
import { sized } from "./values/convert.ts";
import { defined, Dict, FailedOutput, Undefined } from "./values/types.ts";
import type { KeywordArgs, Val } from "./values/types.ts";

/** A filter, test, method or global function. `self` is what it is applied to. */
export type Builtin<Self = Val> = (self: Self, args: readonly Val[], keywords: KeywordArgs) => Awaitable<Val>;
export type BuiltinTable<Self = Val> = ReadonlyMap<string, Builtin<Self>>;
/** As in Python, one that returns nothing gives None. */
export type Implementation<Self = Val> = (self: Self, ...args: Val[]) => Awaitable<Val> | void;

interface Parameter {
  name: string;
  /** 1 for `*rest`, and 2 for `**more`. */
  stars: number;
  optional: boolean;
  takesUndefined: boolean;
}

/**
 * Builds a table from signatures, binding arguments as Python does. In `"default|d(~fallback?, *rest, **more)"`,
 * `|` adds an alias, `?` marks an optional parameter and `~` one that may be undefined. A `~` before the name
 * lets `self` be undefined. `*rest` arrives as a list and `**more` as a dict.
 */
export function table<Self extends Val = Val>(
  role: string,
  definitions: Readonly<Record<string, Implementation<Self>>>,
): BuiltinTable<Self> {
  const builtins = new Map<string, Builtin<Self>>();
  for (const [signature, implementation] of Object.entries(definitions)) {
    const [, takesUndefined, names = "", list = ""] = /^(~?)([^(]+)(?:\((.*)\))?$/.exec(signature) ?? [];
    const parameters = (list ? list.split(", ") : []).map((text) => ({
      name: text.replace(/[~?]/g, ""),
      stars: text.lastIndexOf("*") + 1,
      optional: text.endsWith("?"),
      takesUndefined: text.includes("~"),
    }));
    const bindArguments = binder(parameters);
    for (const name of names.split("|")) {
      builtins.set(name, (self, args, keywords) => {
        try {
          // What goes in counts as work even when little comes out.
          work(typeof self === "string" ? 8 + (self.length >> 6) : 8);
          const subject = takesUndefined && !(self instanceof FailedOutput) ? self : (defined(self) as Self);
          const result = implementation(subject, ...bindArguments(args, keywords)) ?? null;
          if (result instanceof Promise) return result.then(sized);
          return result === self ? result : sized(result);
        } catch (error) {
          if (!(error instanceof TemplateError) || error instanceof FinalError) throw error;
          throw new FinalError(`the ${role} '${name}': ${error.message}`);
        }
      });
    }
  }
  return builtins;
}

/** Arguments that are already what `bind` would make of them are passed as they are. */
function binder(
  parameters: readonly Parameter[],
): (args: readonly Val[], keywords: KeywordArgs) => readonly Val[] {
  const least = parameters.findLastIndex(({ optional }) => !optional) + 1;
  const most = parameters.some(({ stars }) => stars > 0) ? -1 : parameters.length;
  return (args, keywords) =>
    keywords.size === 0 && args.length >= least && args.length <= most && !args.some(isUndefined)
      ? args
      : bind(parameters, args, keywords);
}

const isUndefined = (value: Val): boolean => value instanceof Undefined;

function bind(parameters: readonly Parameter[], args: readonly Val[], keywords: KeywordArgs): Val[] {
  const bound = new Array<Val | undefined>(parameters.length);
  const unused = keywords.size ? new Map(keywords) : undefined;
  let next = 0;
  for (let at = 0; at < parameters.length; at++) {
    const { name, stars, optional, takesUndefined } = parameters[at] as Parameter;
    if (stars === 2) {
      const named = (bound[at] = new Dict());
      if (unused) for (const [key, item] of unused) named.set(key, takesUndefined ? item : defined(item));
      unused?.clear();
    } else if (stars === 1) {
      bound[at] = takesUndefined ? args.slice(next) : args.slice(next).map(defined);
      next = args.length;
    } else {
      if (next < args.length && unused?.has(name))
        throw new TemplateError(`the argument '${name}' is given twice`);
      const value = next < args.length ? args[next++] : unused?.get(name);
      unused?.delete(name);
      if (value === undefined && !optional) throw new TemplateError(`the argument '${name}' is missing`);
      bound[at] = value === undefined || takesUndefined ? value : defined(value);
    }
  }
  if (next < args.length) throw new TemplateError(`too many arguments: it takes ${next} at most`);
  if (unused) for (const name of unused.keys()) throw new TemplateError(`there is no argument '${name}'`);
  // An optional parameter is left undefined so that the implementation's default applies.
  return bound as Val[];
}

/** Turns a `**more` dict back into keywords, to pass it on. */
export function keywordsOf(dict: Dict): KeywordArgs {
  return new Map(
    dict.pairs().map(([key, value]) => {
      if (typeof key !== "string") throw new TemplateError("the names of keyword arguments must be text");
      return [key, value];
    }),
  );
}
