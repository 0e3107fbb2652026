import {
  CommandError,
  currentMinion,
  describeCall,
  fn,
  globMatch,
  listFunctions,
  signaturesHere,
  whyUnavailable,
} from "brine/internal";
import type { Mapping, Signature } from "brine/internal";

type Kind = "modules" | "states";

/** The functions that a module's name, a function's name or a glob selects; with none, all. */
function selected(kind: Kind, patterns: string[]): [string, Signature | undefined][] {
  const selects = (pattern: string, name: string): boolean =>
    globMatch(pattern, name) || name.startsWith(pattern.replace(/\.?$/, "."));
  return [...listFunctions(kind)].filter(
    ([name]) => patterns.length === 0 || patterns.some((pattern) => selects(pattern, name)),
  );
}

function docOf(name: string, signature: Signature | undefined): string {
  if (!signature)
    return `${name}(...)\n\nA plain function: it takes its arguments by position, and has no documentation.`;
  const example = signature.example && `Example: ${signature.example}`;
  return [describeCall(name, signature), signature.doc, example].filter(Boolean).join("\n\n");
}

function documentation(kind: Kind, names: string[]): Mapping {
  const absent = names.find((name) => !/[*?[]/.test(name) && selected(kind, [name]).length === 0);
  if (absent !== undefined) throw new CommandError(whyUnavailable(kind, absent));
  return Object.fromEntries(selected(kind, names).map(([name, signature]) => [name, docOf(name, signature)]));
}

function moduleNames(kind: Kind, names: string[]): string[] {
  return [...new Set(selected(kind, []).map(([name]) => name.slice(0, name.lastIndexOf("."))))].filter(
    (module) => names.length === 0 || names.some((name) => globMatch(name, module)),
  );
}

export const doc = fn(
  {
    doc: "The documentation of execution functions, by module, name or glob.",
    example: "brine r1 sys.doc pillar.get",
    params: { names: "*text" },
  },
  ({ names }) => documentation("modules", names),
);

export const state_doc = fn(
  {
    doc: "The documentation of states, by module, name or glob.",
    example: "brine r1 sys.state_doc netconfig.managed",
    params: { names: "*text" },
  },
  ({ names }) => documentation("states", names),
);

export const list_functions = fn(
  { doc: "The execution functions that this minion can call.", params: { names: "*text" } },
  ({ names }) => selected("modules", names).map(([name]) => name),
);

export const list_state_functions = fn(
  { doc: "The states that this minion can run.", params: { names: "*text" } },
  ({ names }) => selected("states", names).map(([name]) => name),
);

export const list_modules = fn(
  { doc: "The execution modules that this minion can use.", params: { names: "*text" } },
  ({ names }) => moduleNames("modules", names),
);

export const list_state_modules = fn(
  { doc: "The state modules that this minion can use.", params: { names: "*text" } },
  ({ names }) => moduleNames("states", names),
);

function argspecOf({ parameters }: Signature): Mapping {
  const named = parameters.filter(({ takes }) => takes === "one");
  const defaults = named.filter(({ required }) => !required).map((each) => each.default ?? null);
  return {
    args: named.length > 0 ? named.map((each) => each.name) : null,
    defaults: defaults.length > 0 ? defaults : null,
    varargs: parameters.some(({ takes }) => takes === "positions") || null,
    kwargs: parameters.some(({ takes }) => takes === "keywords") || null,
  };
}

export const argspec = fn(
  { doc: "The parameters of declared execution functions.", params: { module: "*text" } },
  ({ module }) =>
    Object.fromEntries(
      selected("modules", module).flatMap(([name, signature]) =>
        signature ? [[name, argspecOf(signature)]] : [],
      ),
    ),
);

export const signatures = fn(
  {
    doc: `Each execution function's typed parameters, and its effect: reads, dry_run (it writes, unless test=True) or writes.
With digest=True, only a hash of all that, which is the same on minions that have the same functions.`,
    params: { names: "*text", digest: { type: "boolean", default: false } },
  },
  ({ names, digest }) => {
    const here = signaturesHere();
    if (digest) return here.digest;
    const wanted = new Set(selected("modules", names).map(([name]) => name));
    return here.signatures.filter(({ name }) => wanted.has(name));
  },
);

export const reload_modules = fn(
  { doc: "The same as saltutil.refresh_modules." },
  async () => (await currentMinion().reloadCode(), true),
);
