// A plan as text for people: the same blocks are drawn on a terminal, and written as Markdown.
import { listSome } from "../base/list-some.ts";
import { groupBy } from "../base/maps.ts";
import { str } from "../base/values/repr.ts";
import type { Value } from "../base/values/value.ts";
import type { GuardResult, PlanDeviceStatus, TurnStage } from "../protocol/plan.ts";

export type PlanStatus =
  | ("planned" | "unchanged" | "stale" | "interrupted" | "applied" | "failed" | "reverted" | "rejected")
  | ("creating" | "refreshing" | "applying" | "reverting");

export type DeviceProgress = {
  status: PlanDeviceStatus;
  comment: string;
  changed?: string;
  lost?: string[];
  /** While its turn is under way. Its status is `unknown` until that ends. */
  stage?: TurnStage;
  /** Seconds. */
  settle_left?: number;
  watched?: GuardResult[];
};

export type DeviceView = DeviceProgress & {
  diff: string;
  commands: string[];
  undo: string[];
  unverified: string[];
  notes: string[];
  timer: boolean;
  why_no_timer?: string;
  guards: string[];
  /** Of a change with masked secrets. Devices have the same number only if those are the same too. */
  variant?: number;
};

type Verdict = { user: string; time: string; message: string };

/** What the steps of a plan change. */
export type PlanProgress = Record<"id" | "digest" | "revision", string> & {
  status: PlanStatus;
  approvals_needed: number;
  approvals: Verdict[];
  rejection: Verdict | null;
  /** The step that is at work. */
  running: { user: string; stopped_by: string | null } | null;
  /** Why the last step did not run to its end. */
  halt: { step: string; user: string; how: "stopped" | "refused" | "cut_off"; reason: string } | null;
  /** Those of the last apply. */
  settings: Record<string, string | number | boolean> | null;
  /** The devices that an apply or a revert may change. `to_apply` is null once no apply can go on. */
  to_apply: string[] | null;
  to_revert: string[];
  devices: Record<string, DeviceProgress>;
};

export type PlanView = Omit<PlanProgress, "devices"> &
  Record<"time" | "author" | "message" | "ticket" | "tgt_type" | "fun" | "files", string> &
  Record<"guards" | "checks" | "may_lose", string[]> & {
    tgt: string | string[];
    arg: Value;
    /** By remote, and then by branch or tag. */
    commits?: Record<string, Record<string, string>>;
    devices: Record<string, DeviceView>;
  };

export type TextBlock =
  | { kind: "title" | "heading" | "warning" | "text"; text: string }
  | { kind: "diff" | "commands"; lead: string; text: string };

const MOST_NAMED = 100;

export const namedGroup = (ids: string[]): string =>
  `${listSome(ids, MOST_NAMED)} (${ids.length} device${ids.length === 1 ? "" : "s"})`;

export function planBlocks(plan: PlanView): TextBlock[] {
  const devices = Object.entries(plan.devices);
  const idsOf = (group: typeof devices): string => namedGroup(group.map(([id]) => id));
  const grouped = (some: typeof devices, key: (device: DeviceView) => unknown[]): (typeof devices)[] => [
    ...groupBy(some, ([, device]) => JSON.stringify(key(device))).values(),
  ];
  const changing = devices.filter(([, { diff }]) => diff !== "");
  const changes = grouped(changing, ({ diff, commands, undo, notes }) => [diff, commands, undo, notes])
    .map((group) => ({ group, removed: removalsIn(group[0]![1].diff) }))
    .sort((a, b) => Number(b.removed !== "") - Number(a.removed !== "") || b.group.length - a.group.length);
  const untimed = grouped(
    changing.filter(([, { timer }]) => !timer),
    ({ why_no_timer }) => [why_no_timer],
  );
  const unguarded = grouped(
    changing.filter(([, { guards }]) => lacking(plan, guards).length > 0),
    ({ guards }) => guards,
  );
  const outcomes = grouped(devices, ({ status, comment, changed }) => [status, comment, changed]);
  return [
    { kind: "title", text: `Plan ${plan.id}: ${plan.status}` },
    ...factsOf(plan).map((text): TextBlock => ({ kind: "text", text })),
    ...[...groupBy(changes, ({ removed }) => removed)].flatMap(([text, some]): TextBlock[] =>
      text === ""
        ? []
        : [{ kind: "diff", lead: `Removed from ${idsOf(some.flatMap(({ group }) => group))}`, text }],
    ),
    ...changes.flatMap(({ group }): TextBlock[] => {
      const { length } = grouped(group, ({ variant }) => [variant]);
      const text = `These are ${length} different changes, which differ in masked secrets.`;
      const differing = length > 1 ? [{ kind: "warning", text } as const] : [];
      return [...changeBlocks(idsOf(group), group[0]![1]), ...differing];
    }),
    { kind: "heading", text: "Devices" },
    ...untimed.map((group): TextBlock => ({
      kind: "warning",
      text: `No timer on ${idsOf(group)}: ${group[0]![1].why_no_timer}. If the change cuts the proxy off, it stays.`,
    })),
    ...unguarded.map((group): TextBlock => ({
      kind: "warning",
      text: `No guard for ${lacking(plan, group[0]![1].guards).join(", ")} on ${idsOf(group)}: Brine cannot read that there.`,
    })),
    ...outcomes.flatMap((group): TextBlock[] => {
      const { status, comment, changed } = group[0]![1];
      const kind = ["planned", "unchanged", "applied"].includes(status) ? "text" : "warning";
      const line: TextBlock = {
        kind,
        text: `${status}: ${idsOf(group)}${comment && `\n${comment.replace(/^/gm, "  ")}`}`,
      };
      return changed === undefined
        ? [line]
        : [line, { kind: "diff", lead: "Changed there meanwhile", text: changed }];
    }),
  ];
}

const lacking = (plan: PlanView, guards: string[]): string[] =>
  plan.guards.filter((name) => !guards.includes(name));

function factsOf(plan: PlanView): string[] {
  const { approvals, approvals_needed: needed, rejection } = plan;
  const by = ({ user, message }: Verdict): string => (message ? `${user} (${message})` : user);
  const words = [plan.arg].flat().map((word) => str(word).replace(/(?<=^.{60}).+|\n.*/s, "..."));
  const commits = Object.entries(plan.commits ?? {}).map(([remote, refs]) => {
    const named = Object.entries(refs).map(([ref, commit]) => `${ref} ${commit.slice(0, 12)}`);
    return `${remote} (${named.join(", ")})`;
  });
  const facts = {
    Message: plan.message,
    Ticket: plan.ticket,
    Author: `${plan.author}, ${plan.time}`,
    Call: [listSome([plan.tgt].flat()), plan.fun, ...words].join(" "),
    Files: plan.files,
    Commits: commits.join("; "),
    Digest: plan.digest,
    Guards: plan.guards.join(", ") || "none",
    "May lose": plan.may_lose.join(", "),
    Checks: plan.checks.join(", "),
    Approvals:
      needed + approvals.length === 0
        ? ""
        : [`${approvals.length} of ${needed}`, ...approvals.map(by)].join(", "),
    Rejected: rejection ? by(rejection) : "",
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
}

function changeBlocks(ids: string, { diff, commands, undo, unverified, notes }: DeviceView): TextBlock[] {
  const lists = { Commands: commands, Undo: undo, "The config may not show what these do": unverified };
  return [
    { kind: "heading", text: ids },
    { kind: "diff", lead: "Diff", text: diff },
    ...Object.entries(lists).flatMap(([lead, lines]): TextBlock[] =>
      lines.length === 0 ? [] : [{ kind: "commands", lead, text: lines.join("\n") }],
    ),
    ...notes.map((text): TextBlock => ({ kind: "warning", text })),
  ];
}

/** The lines of a diff that have this sign, under their sections. */
export function removalsIn(diff: string, sign = "-"): string {
  const kept: string[] = [];
  let above: { line: string; indent: number; isKept: boolean }[] = [];
  for (const line of diff.split("\n")) {
    if (/^(?:--- |\+\+\+ |@@ )/.test(line)) continue;
    const indent = /^[-+ !]/.test(line) ? line.slice(1).search(/\S/) : -1;
    above = above.filter((each) => each.indent < indent);
    const isKept = line.startsWith(sign);
    for (const section of isKept ? above : [])
      if (!section.isKept) section.isKept = kept.push(section.line) > 0;
    if (isKept) kept.push(line);
    if (isKept || !/^[-+]/.test(line)) above.push({ line, indent, isKept });
  }
  return kept.join("\n");
}

export const planMarkdown = (plan: PlanView): string => markdownOf(planBlocks(plan));

export function markdownOf(blocks: TextBlock[]): string {
  // Nothing in it may become a link, a mention, a list or HTML.
  const plain = (text: string): string =>
    text
      .replace(/[\\`*_[\]<>|~&#@$!]|:(?=\/\/)|(?<=www)\.|(?<=^ *)[-+=]|(?<=^ *\d+)[.)]/gm, "\\$&")
      .replace(/\s*[\r\n]\s*/g, "<br>");
  const write = (block: TextBlock): string => {
    if (!("lead" in block))
      return { title: "## ", heading: "### ", warning: "> ", text: "- " }[block.kind] + plain(block.text);
    const fence = "`".repeat(
      (block.text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
    );
    return `**${plain(block.lead)}**\n\n${fence}${block.kind === "diff" ? "diff" : "text"}\n${block.text}\n${fence}`;
  };
  const isItem = (at: number): boolean => blocks[at]?.kind === "text";
  return blocks
    .map((block, at) => write(block) + (isItem(at) && isItem(at + 1) ? "\n" : "\n\n"))
    .join("")
    .trimEnd();
}
