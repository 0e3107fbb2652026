import { table } from "../builtin.ts";
import { FinalError, TemplateError } from "../errors.ts";
import { updateDict } from "../methods/collections.ts";
import { itemsOf } from "../values/convert.ts";
import { repr, str } from "../values/print.ts";
import { Range } from "../values/range.ts";
import { Callable, Dict, TemplateObject } from "../values/types.ts";
import type { Val } from "../values/types.ts";

export class Namespace extends TemplateObject {
  constructor(readonly attributes: Dict) {
    super("a namespace", (name) => attributes.get(name));
  }

  override print(): string {
    return `<Namespace ${repr(this.attributes)}>`;
  }
}

function cycler(items: readonly Val[]): TemplateObject {
  if (!items.length) throw new TemplateError("it needs at least one value");
  let position = 0;
  return new TemplateObject("a cycler", (name) => {
    if (name === "current") return items[position % items.length];
    if (name === "next") return new Callable(() => items[position++ % items.length] ?? null);
    if (name !== "reset") return undefined;
    return new Callable(() => {
      position = 0;
      return null;
    });
  });
}

const FUNCTIONS = table<null>("function", {
  "range(start, stop?, step?)": (_, start, stop?: Val, step = 1) =>
    stop === undefined ? new Range(0, start, step) : new Range(start, stop, step),
  "dict|odict(*pairs, **~named)": (_, pairs, named) => updateDict(new Dict(), pairs, named),
  "namespace(*pairs, **~named)": (_, pairs, named) => new Namespace(updateDict(new Dict(), pairs, named)),
  "cycler(*items)": (_, items) => cycler(itemsOf(items)),
  "joiner(sep?)": (_, separator = ", ") => {
    let calls = 0;
    return new Callable(() => (calls++ ? separator : ""));
  },
  "raise(msg)": (_, message) => {
    throw new FinalError(str(message));
  },
  "lipsum|show_full_context(*args, **named)": () => {
    throw new TemplateError("it is not supported");
  },
});

export const GLOBALS: ReadonlyMap<string, Val> = new Map(
  Array.from(FUNCTIONS, ([name, run]) => [name, new Callable((args, keywords) => run(null, args, keywords))]),
);
