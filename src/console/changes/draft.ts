// What is typed for a new plan, and the call that it makes.
import type { Value } from "../../base/values/value.ts";

export const SOURCES = {
  text: { label: "Config text", fun: "net.load_config", keyword: "text" },
  template: { label: "Template", fun: "net.load_template", keyword: "template_name" },
  sls: { label: "SLS files", fun: "state.sls", keyword: "mods" },
  highstate: { label: "Highstate", fun: "state.apply", keyword: undefined },
} as const;

export const EMPTY_DRAFT = {
  ...{ text: "", template: "", sls: "", highstate: "", more: "" },
  ...{ message: "", ticket: "", mayLose: "", checks: "" },
  guards: ["bgp", "interfaces", "lldp", "login"],
};
export type PlanDraft = typeof EMPTY_DRAFT;

/** What was typed for this tab's plans, by their id. Only memory holds it: a plan's arguments are shown masked. */
export const typedFor = new Map<string, PlanDraft>();

/** The form sets these, or the plan would take them for its own. */
const TAKEN = /^(?:tgt|tgt_type|fun|message|ticket|checks|guards|may_lose|text|template_name|mods)=/;

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function problemIn(more: string): string | false {
  for (const [at, line] of linesOf(more).entries()) {
    if (!/^[A-Za-z_]\w*=(?!=)/.test(line)) return `Write argument ${at + 1} as name=value.`;
    if (TAKEN.test(line)) return `${line.split("=")[0]} cannot be given here: the form sets it.`;
  }
  return false;
}

/** The keywords that `plan.create` and `drift.plan` share. */
export function planKeywords(ids: string[], draft: PlanDraft): Record<string, Value> {
  const { message, ticket, guards } = draft;
  return {
    ...{ tgt: ids, tgt_type: "list", message, ticket },
    guards: guards.length > 0 && guards,
    may_lose: draft.mayLose.split(/[\s,]+/).filter(Boolean),
    checks: linesOf(draft.checks),
  };
}
