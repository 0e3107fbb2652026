import type { Parameter, ParameterSpec } from "../base/schema/parameters.ts";
import type { Value } from "../base/values/value.ts";

export interface Declaration<P = Record<string, ParameterSpec>> {
  /** What it does. Shown by `sys.doc`. */
  doc: string;
  example?: string;
  /** In the order of their positions. */
  params?: P;
  /** How the command line prints the result unless told otherwise. */
  outputter?: string;
  /** It may change what the device stores, so the transactional_update executor runs it inside a transaction. */
  writes?: boolean;
  /** Of a state: it works its lines out from the config, so `plan.refresh` runs it again. */
  fromConfig?: boolean;
  /** It changes nothing, whatever its arguments are, so the console runs it without asking first. */
  readOnly?: boolean;
}

export interface Signature extends Omit<Declaration, "params"> {
  parameters: Parameter[];
}

export type ModuleFunction = ((...args: unknown[]) => unknown) & { signature?: Signature };

export function describeCall(name: string, { parameters }: Signature): string {
  const shown = parameters.map((each) => {
    if (each.takes !== "one") return `${each.takes === "positions" ? "*" : "**"}${each.name}`;
    return each.required ? each.name : `${each.name}=${shownDefault(each.default)}`;
  });
  return `${name}(${shown.join(", ")})`;
}

function shownDefault(value: Value | undefined): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  return value === undefined || value === null ? "None" : JSON.stringify(value);
}
