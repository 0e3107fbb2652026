// A device's drift and its last config change, as the master has them.
import type { ComponentChildren, VNode } from "preact";
import { links } from "../app/links.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { may } from "../data/session.ts";
import { Facts, Section } from "../ui/page.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { Ago, clockTime } from "../ui/time.tsx";

type Drift = { devices: Record<string, { status: string; time: string; comment: string }> };
type Version = { version: number; time: string; user?: string | null; message?: string; error?: string };

const DRIFT: Record<string, [Tone, string]> = {
  clean: ["good", "None"],
  unverified: ["good", "None that shows"],
  drifted: ["warn", "Drifted"],
  unchecked: ["warn", "Could not be checked"],
};

export function ConfigSummary({ id }: { id: string }): VNode {
  const drift = (
    <RunnerFact<Drift> fun="drift.list" kwarg={{ tgt: id, tgt_type: "list" }} tag={`salt/drift/${id}`}>
      {({ devices }) => {
        const [found] = Object.values(devices);
        if (!found) return <a href={links.drift()}>No check to show</a>;
        const [tone, word] = DRIFT[found.status] ?? ["neutral", found.status];
        return (
          <span class="row">
            <Status tone={tone}>{word}</Status>
            <a href={links.drift()}>
              checked <Ago at={found.time} />
            </a>
          </span>
        );
      }}
    </RunnerFact>
  );
  const change = (
    <RunnerFact<Version[]> fun="backup.list" kwarg={{ id }} tag={`salt/backup/${id}`}>
      {(versions) => {
        const last = versions.at(-1)!;
        return (
          <>
            <a href={links.versions(id)}>Version {last.version}</a>, <Ago at={last.time} />
            {last.user && `, by ${last.user}`}
            <p class="muted">{last.error ?? last.message}</p>
          </>
        );
      }}
    </RunnerFact>
  );
  return (
    <Section title="Config" actions={<span class="muted small">From the master</span>}>
      <Facts
        items={[
          ["Drift", drift],
          ["Last change", change],
        ]}
      />
    </Section>
  );
}

interface RunnerFactProps<T> {
  fun: string;
  kwarg: Record<string, string>;
  /** How the tags of the events that change it begin. */
  tag: string;
  children: (value: T) => ComponentChildren;
}

/** One line, where a whole panel's empty or failed state would be too much. */
function RunnerFact<T>({ fun, kwarg, tag, children }: RunnerFactProps<T>): VNode {
  const { data, error, isStale, loadedAt } = useQuery(
    async (signal) => {
      if (!may(fun)) throw new Error(`It needs a rule for the runner ${fun}.`);
      return api.runner<T>(fun, { kwarg, signal });
    },
    [tag],
    { refreshOn: (event) => `${event.tag}/`.startsWith(`${tag}/`) },
  );
  if (data === undefined) return <span class="muted">{error ? sentenceOf(error) : "Loading…"}</span>;
  return (
    <>
      {children(data)}
      {isStale && <Status tone="warn">As it was at {clockTime(loadedAt ?? 0)}</Status>}
    </>
  );
}

/** Without the runner's name, and without advice that is meant for the command line. */
function sentenceOf({ message }: Error): string {
  const text = message.replace(/^\S+ failed: (ERROR: )?| Did you mean.*/g, "");
  return text.charAt(0).toUpperCase() + text.slice(1);
}
