// What needs attention, most urgent first. It vouches only for what it has loaded.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { listSome } from "../../base/list-some.ts";
import { ApiError } from "../../client/transport.ts";
import { links } from "../app/links.ts";
import { hrefWith, param } from "../app/location.ts";
import { api } from "../data/api.ts";
import type { Devices } from "../data/devices.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { may, userName } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { toast } from "../ui/toast.tsx";
import { counted } from "../ui/words.ts";
import { DRIFTED, GROUPS, UNREACHABLE, UNSETTLED } from "./groups.ts";
import type { DeviceGroup } from "./groups.ts";
import { KeyReview, useWaitingKeys } from "./keys.tsx";

const MAX_PLANS = 100;
const NAMED = 3;

type Blocked = { username: string; refused_by: string[] };

export function Attention({ fleet }: { fleet: Devices }): VNode {
  const keys = useWaitingKeys();
  const blocked = useQuery((signal) => api.runner<Blocked[]>("credentials.braked", { signal }), [], {
    refreshOn: ({ tag }) => tag.startsWith("salt/credential/"),
  });
  const plans = useQuery(
    async (signal) =>
      Object.keys(
        await api.runner<object>("plan.list", { kwarg: { to_approve: true, limit: MAX_PLANS }, signal }),
      ),
    [],
    { refreshOn: ({ tag }) => tag.startsWith("salt/plan_changed/") },
  );
  const [dialog, setDialog] = useState<"keys" | Blocked>();
  const close = (): void => setDialog(undefined);
  const members = useMemo(
    () => new Map(GROUPS.map((group) => [group, fleet.devices.filter(group.has).map(({ id }) => id)])),
    [fleet],
  );
  const ofGroup = (group: DeviceGroup): VNode[] => {
    const [ids = [], isOn] = [members.get(group), param("only") === group.key];
    const to = hrefWith({ only: isOn ? undefined : group.key, q: undefined });
    if (ids.length === 0) return [];
    return [
      <Item
        key={group.key}
        tone={group.tone}
        title={`${counted(ids.length, "device")} ${group.words}`}
        href={to}
        isCurrent={isOn}
      >
        {group.key === "drifted" ? <a href={links.drift()}>See what differs</a> : listSome(ids, NAMED)}
      </Item>,
    ];
  };
  const [waiting, toApprove, controls] = [keys.data ?? [], plans.data ?? [], fleet.controls_away];
  const items = [
    ...UNREACHABLE.flatMap(ofGroup),
    ...(blocked.data ?? []).map((each) => (
      <Item tone="bad" title={`Credential of ${each.username} blocked`} onClick={() => setDialog(each)}>
        Refused by {listSome(each.refused_by, NAMED)}
      </Item>
    )),
    controls.length > 0 && (
      <Item tone="warn" title={`${counted(controls.length, "control minion")} away`}>
        Start the proxy of {listSome(controls, NAMED)}
      </Item>
    ),
    ...DRIFTED.flatMap(ofGroup),
    waiting.length > 0 && (
      <Item
        key="keys"
        tone="info"
        title={`${counted(waiting.length, "key")} waiting`}
        onClick={() => setDialog("keys")}
      >
        {listSome(waiting, NAMED)}
      </Item>
    ),
    toApprove.length > 0 && (
      <Item
        tone="info"
        title={`${toApprove.length === MAX_PLANS ? "At least " : ""}${counted(toApprove.length, "plan")} to approve`}
        href={links.plans({ status: "to_approve" })}
      >
        Waiting for you
      </Item>
    ),
    ...UNSETTLED.flatMap(ofGroup),
  ].filter(Boolean);
  const sources: Source[] = [
    ["blocked credentials", blocked],
    ["waiting keys", keys],
    ["plans to approve", plans],
  ];
  return (
    <section class="stack" aria-label="Needs attention">
      {items.length > 0 && <ul class="fleet-attention">{items}</ul>}
      <Assurance fleet={fleet} sources={sources} isCalm={items.length === 0} />
      {dialog === "keys" && <KeyReview ids={waiting} onClose={close} />}
      {typeof dialog === "object" && <Release blocked={dialog} onClose={close} />}
    </section>
  );
}

interface ItemProps {
  tone: Tone;
  title: string;
  href?: string;
  isCurrent?: boolean;
  onClick?: () => void;
  children: ComponentChildren;
}

function Item({ tone, title, href, isCurrent, onClick, children }: ItemProps): VNode {
  const status = <Status tone={tone}>{title}</Status>;
  return (
    <li class="card" data-tone={tone}>
      {href ? (
        <a href={href} aria-current={isCurrent || undefined}>
          {status}
        </a>
      ) : onClick ? (
        <button type="button" onClick={onClick}>
          {status}
        </button>
      ) : (
        status
      )}
      <p class="muted small">{children}</p>
    </li>
  );
}

type Source = [what: string, query: Query<unknown[]>];

/** What is known to be well, and what is not known. */
function Assurance({
  fleet,
  sources,
  isCalm,
}: {
  fleet: Devices;
  sources: Source[];
  isCalm: boolean;
}): VNode {
  const { length } = fleet.devices;
  const [up, stateless, clean] = useMemo(
    () => [
      fleet.devices.filter(({ state }) => state === "up").length,
      fleet.devices.filter(({ state }) => !state).length,
      fleet.devices.filter(({ drift }) => drift === "clean").length,
    ],
    [fleet],
  );
  const isDenied = ([, { error }]: Source): boolean => error instanceof ApiError && error.denied;
  const hidden = [
    ...(stateless > 0 ? [`the state of ${counted(stateless, "device")}`] : []),
    ...(may("drift.list") ? [] : ["drift"]),
    ...sources.filter(isDenied).map(([what]) => what),
  ];
  const none = sources.flatMap(([what, { data, isStale }]) => (data?.length === 0 && !isStale ? what : []));
  const remarks = [
    isCalm &&
      may("drift.list") &&
      length > 0 &&
      (clean === length
        ? "No drift at the last check."
        : `Drift is not known for ${counted(length - clean, "device")}.`),
    isCalm && none.length > 0 && `No ${EITHER.format(none)}.`,
    hidden.length > 0 && `Not shown to ${userName.value}: ${hidden.join(", ")}.`,
  ].filter(Boolean);
  return (
    <>
      {(isCalm || remarks.length > 0) && (
        <p class="row">
          {isCalm && up > 0 && (
            <Status tone={up === length ? "good" : "neutral"}>
              {up === length && up > 1 && "All "}
              {counted(up, "device is", "devices are")} up.
            </Status>
          )}
          <span class="muted">{remarks.join(" ")}</span>
        </p>
      )}
      {sources
        .filter((source) => !isDenied(source))
        .map(
          ([what, query]) =>
            query.error && (
              <Note tone="warn" action={<Button onClick={query.reload}>Try again</Button>}>
                Could not load the {what}. {query.error.message}
              </Note>
            ),
        )}
    </>
  );
}

const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

function Release({
  blocked: { username, refused_by },
  onClose,
}: {
  blocked: Blocked;
  onClose: () => void;
}): VNode {
  const release = async (): Promise<void> => {
    await api.runner("credentials.release", { kwarg: { username } });
    toast(`Released the credentials of ${username}.`);
  };
  return (
    <ConfirmDialog
      title={`The credential of ${username} is blocked`}
      confirm="Release"
      isDangerous
      whyNot={!may("credentials.release") && `${userName.value} has no rule for credentials.release.`}
      onConfirm={release}
      onClose={onClose}
    >
      <p>
        {counted(refused_by.length, "device")} refused it: <DeviceList ids={refused_by} />. No proxy tries it
        now, so that the account is not locked.
      </p>
      <p>
        If the password is wrong, correct it in pillar. If the fault was elsewhere and is mended, release it:
        every device with a blocked credential of {username} then tries to log in again.
      </p>
    </ConfirmDialog>
  );
}
