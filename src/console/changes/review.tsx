// What a reviewer needs: the warnings, each different change once, and what the plan is made of.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { entries, isMapping, mapping } from "../../base/values/value.ts";
import { cellText } from "../../tables/table.ts";
import type { DeviceView, PlanProgress, PlanView } from "../../client/results/plans.ts";
import { DeviceList } from "../ui/device-link.tsx";
import { Diff, Visible } from "../ui/diff.tsx";
import { Facts, Section } from "../ui/page.tsx";
import { Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { ValueView } from "../ui/value.tsx";
import { DiffGroups, GroupNote, Some } from "./group-list.tsx";
import { groupsOf, removalsFirst } from "./groups.ts";
import type { AlikeDevices } from "./groups.ts";
import { GUARD_NAMES } from "./states.ts";
import type { OpenPlan } from "./use-plan.ts";

const guardNames = (names: string[]): string => names.map((name) => GUARD_NAMES[name] ?? name).join(", ");

export function Review({ plan: { review, progress } }: { plan: OpenPlan }): VNode {
  // These are not drawn again for each event of an apply.
  const changes = useMemo(() => <Changes review={review} />, [review]);
  const facts = useMemo(() => <PlanFacts review={review} />, [review]);
  return (
    <div class="changes-review">
      <div class="stack">{changes}</div>
      <div class="stack">
        <Approvals progress={progress} />
        {facts}
      </div>
    </div>
  );
}

function Changes({ review }: { review: PlanView }): VNode {
  const { devices } = review;
  const groups = removalsFirst(
    groupsOf(devices, ({ diff, commands, undo, unverified }) => diff && [diff, commands, undo, unverified]),
  );
  const unchanged = Object.keys(devices).filter(
    (id) => devices[id]!.diff === "" && devices[id]!.status !== "failed",
  );
  return (
    <>
      <Some items={warningsOf(review)} first={6} noun="warning">
        {({ lead, ids, text }) => (
          <GroupNote tone="warn" lead={lead} ids={ids}>
            <Visible text={text} />
          </GroupNote>
        )}
      </Some>
      <DiffGroups groups={groups}>{(group) => <Change group={group} devices={devices} />}</DiffGroups>
      {unchanged.length > 0 && <GroupNote tone="neutral" lead="Nothing to change" ids={unchanged} />}
    </>
  );
}

function warningsOf({
  devices,
  guards,
  may_lose,
}: PlanView): { lead: string; ids: string[]; text: string }[] {
  const warn = (
    lead: string,
    textOf: (device: DeviceView) => string | false,
  ): ReturnType<typeof warningsOf> =>
    groupsOf(devices, textOf).map(({ ids, device }) => ({ lead, ids, text: textOf(device) as string }));
  return [
    ...warn("Take care", ({ notes }) => notes.join("\n")),
    ...warn(
      "Losses are allowed",
      ({ diff }) => diff && may_lose.length > 0 && `The guards let these go: ${may_lose.join(", ")}.`,
    ),
    ...warn(
      "No timer",
      ({ diff, timer, why_no_timer: why }) =>
        diff && !timer && `If the change cuts the proxy off, it stays (${why}).`,
    ),
    ...warn("Not fully guarded", (device) => {
      const lacking = device.diff && guardNames(guards.filter((name) => !device.guards.includes(name)));
      return lacking && `Brine cannot read these there: ${lacking}.`;
    }),
    ...warn("Guards are turned off", ({ diff }) => {
      const off = diff && guardNames(Object.keys(GUARD_NAMES).filter((name) => !guards.includes(name)));
      return off && `The plan's author left out: ${off}.`;
    }),
    ...warn(
      "Cannot be verified",
      ({ unverified }) => unverified.length > 0 && "The config may not show what some of the lines do.",
    ),
  ];
}

function Change({
  group,
  devices,
}: {
  group: AlikeDevices<DeviceView>;
  devices: PlanView["devices"];
}): VNode {
  const { diff, commands, undo, unverified } = group.device;
  const isMasked = group.ids.length > 1 && [diff, ...commands].some((text) => text.includes("********"));
  // A proxy of an earlier release does not tell.
  const isKnown = group.ids.every((id) => devices[id]!.variant !== undefined);
  const variants = isMasked && isKnown ? groupsOf(devices, ({ variant }) => variant, group.ids) : [];
  return (
    <>
      {isMasked && !isKnown && <Note tone="warn">The masked secrets may differ from device to device.</Note>}
      {variants.length === 1 && <p class="muted">The masked secrets are the same on all of them.</p>}
      {variants.length > 1 && (
        <Note tone="warn">
          <strong>These are {counted(variants.length, "different change")}.</strong> They look alike only
          because their secrets are masked.
          <Some items={variants} first={4} noun="change">
            {({ ids }) => (
              <div>
                One for <DeviceList ids={ids} limit={5} />
              </div>
            )}
          </Some>
        </Note>
      )}
      <Diff text={diff} />
      {unverified.length > 0 && (
        <Diff isPlain title="The config may not show what these do" text={unverified.join("\n")} />
      )}
      <details class="changes-fold" open={commands.length <= 12}>
        <summary>
          {commands.length > 0 ? `${counted(commands.length, "command")}, and the undo` : "The undo"}
        </summary>
        <div class="changes-pair">
          {commands.length > 0 && <Diff isPlain title="Commands" text={commands.join("\n")} />}
          {undo.length > 0 ? (
            <Diff isPlain title="Undo" text={undo.join("\n")} />
          ) : (
            <p class="muted">To undo it, the device is given its former config.</p>
          )}
        </div>
      </details>
    </>
  );
}

function Approvals({ progress: { approvals, approvals_needed: needed } }: { progress: PlanProgress }): VNode {
  return (
    <Section title={needed > 0 ? `Approvals: ${approvals.length} of ${needed}` : "Approvals"}>
      {approvals.map(({ user, time, message }) => (
        <div>
          <Status tone="good">{user}</Status>{" "}
          <span class="muted">
            <Ago at={time} />
          </span>
          <p class="changes-text">{message}</p>
        </div>
      ))}
      {approvals.length === 0 && (
        <p class="muted">
          {needed > 0 ? "Nobody has approved this version." : "The master asks for none on these devices."}
        </p>
      )}
    </Section>
  );
}

function PlanFacts({ review }: { review: PlanView }): VNode {
  const { tgt, fun, arg, guards, may_lose, checks, commits = {} } = review;
  const code = (text: string): VNode | "" =>
    text && (
      <code class="changes-text">
        <Visible text={text} />
      </code>
    );
  const given = [arg ?? []]
    .flat()
    .map((each) =>
      isMapping(each) ? mapping(entries(each).filter(([name]) => name !== "__kwarg__")) : each,
    );
  const refs = Object.entries(commits).flatMap(([remote, some]) =>
    Object.entries(some).map(([ref, commit]) => `${remote} ${ref} ${commit.slice(0, 12)}`),
  );
  return (
    <Section title="Plan">
      <Facts
        items={[
          ["Target", typeof tgt === "string" && code(tgt)],
          ["Devices", numeral(Object.keys(review.devices).length)],
          ["Function", code(fun)],
          ["Guards", guardNames(guards) || "None"],
          ["May lose", code(may_lose.join("\n"))],
          ["Checks", code(checks.join("\n"))],
          ["Commits", code(refs.join("\n"))],
          ["Files", code(review.files)],
          ["Digest", code(review.digest)],
        ]}
      />
      {given.length > 0 && (
        <details class="changes-fold" open={cellText(arg).length < 200}>
          <summary>Arguments</summary>
          <ValueView value={given.length === 1 ? given[0]! : given} />
        </details>
      )}
    </Section>
  );
}
