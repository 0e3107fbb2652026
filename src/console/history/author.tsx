// Who made a version, how, and how large it is.
import type { VNode } from "preact";
import type { AuthorSource, VersionAuthor } from "../../client/results/history.ts";
import { links } from "../app/links.ts";
import { numeral } from "../ui/words.ts";

type Author = Partial<VersionAuthor>;

const WAYS: Record<AuthorSource, string> = {
  job: "Job",
  plan: "Plan",
  timer: "The device's timer",
  syslog: "By hand",
  header: "By hand",
  several: "Several changes",
  first: "First backup",
  unknown: "Seen in a backup",
};

/** A name never stands alone where the version may also hold someone else's change. */
export function whoOf({ user, users = [], sole, source }: Author): string {
  const names = user ?? users.join(", ");
  if (!names) return source === "first" || source === "timer" ? "" : "Unknown";
  return sole ? names : `${names}, maybe others`;
}

export const howOf = ({ source = "unknown" }: Author): string => WAYS[source];

export const whyOf = ({ ticket, message }: Author): string => [ticket, message].filter(Boolean).join(" · ");

export function How({ author }: { author: Author }): VNode {
  const { plan, jid } = author;
  const to = plan ? links.plan(plan) : jid && links.job(jid);
  return to ? <a href={to}>{howOf(author)}</a> : <span class="muted">{howOf(author)}</span>;
}

export function Counts({ added, removed }: { added?: number | null; removed?: number | null }): VNode {
  const count = (kind: string, sign: string, lines?: number | null): VNode | null =>
    lines ? (
      <span class={kind}>
        {sign}
        {numeral(lines)}
        <span class="unseen"> {kind}</span>
      </span>
    ) : null;
  return (
    <span class="diff-counts history-counts">
      {count("removed", "−", removed)}
      {count("added", "+", added)}
    </span>
  );
}
