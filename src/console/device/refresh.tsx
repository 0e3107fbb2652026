// Refreshes a device's pillar: shows what would change, asks, and then checks that this is what came into effect.
import type { ComponentChildren, VNode } from "preact";
import { messageOf } from "../../base/errors.ts";
import { isMapping } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import type { PillarPreview } from "../../client/results/device.ts";
import type { DeviceSummary } from "../../client/results/devices.ts";
import type { MinionOutcome } from "../../client/types.ts";
import { cellText } from "../../tables/table.ts";
import { links } from "../app/links.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { Diff } from "../ui/diff.tsx";
import { Facts } from "../ui/page.tsx";
import { Loaded, Note } from "../ui/states.tsx";
import type { Tone } from "../ui/status.tsx";
import { valueLines } from "../ui/value-lines.ts";
import { proxyObstacle } from "./reading.tsx";

export interface RefreshResult {
  tone: Tone;
  text: ComponentChildren;
}

type Preview = PillarPreview & { warning: string };

export function RefreshDialog(props: {
  device: DeviceSummary;
  onClose: () => void;
  onDone: (result: RefreshResult) => void;
}): VNode {
  const { id } = props.device;
  const query = useQuery((signal) => previewOf(id, signal), [id]);
  const [seen, obstacle] = [query.data, proxyObstacle(props.device)];
  const refresh = async (): Promise<void> => {
    if (!seen) return;
    const now = await previewOf(id).catch((error: unknown) => {
      throw new Error(`Nothing was refreshed: ${messageOf(error)}`);
    });
    if (now.fresh !== seen.fresh || now.in_effect !== seen.in_effect) {
      query.reload();
      throw new Error(
        "The pillar changed again while you looked, so nothing was refreshed. Read the changes above once more. If it differs at every compile, run saltutil.refresh_pillar as a job.",
      );
    }
    const [outcome] = Object.values(await api.local([id], "saltutil.refresh_pillar"));
    props.onDone(resultOf(outcome!, seen, await previewOf(id).catch(() => undefined)));
  };
  const whyNot =
    (obstacle && `It cannot be refreshed, since ${obstacle}.`) ||
    ((!seen || query.isLoading || query.isStale) && "What would change is not known yet.") ||
    (seen?.error !== undefined && "Mend the pillar first.");
  return (
    <ConfirmDialog
      title={`Refresh the pillar of ${id}`}
      confirm="Refresh 1 device"
      isDangerous={seen?.endpoint !== undefined}
      whyNot={whyNot}
      onConfirm={refresh}
      onClose={props.onClose}
    >
      <Loaded query={query} what="what would change">
        {(preview) => <Changes {...preview} />}
      </Loaded>
      {obstacle && <Note tone="warn">{whyNot}</Note>}
    </ConfirmDialog>
  );
}

async function previewOf(id: string, signal?: AbortSignal): Promise<Preview> {
  const kwarg = { tgt: id, tgt_type: "list", details: true };
  const { value, notice = "" } = await api.runnerOutcome<Record<string, PillarPreview>>("pillar.diff", {
    kwarg,
    signal,
  });
  // The last line only counts minions. Any before it tell of a source that is out of date.
  return { ...value[id]!, warning: notice.split("\n").slice(0, -1).join("\n") };
}

function Changes({ changes, error, endpoint, warning }: Preview): VNode {
  if (error !== undefined)
    return (
      <Note tone="bad">
        <strong>A refresh would fail, and the present pillar would stay.</strong>
        <p class="mono device-reason">{error}</p>
      </Note>
    );
  return (
    <>
      {warning && <Note tone="warn">{warning}</Note>}
      {endpoint && (
        <Note tone="warn">
          <strong>This moves the minion to another endpoint.</strong> Its session is closed, and later jobs go
          there.
          <Facts
            items={[
              ["From", endpointText(endpoint.old)],
              ["To", endpointText(endpoint.new)],
            ]}
          />
        </Note>
      )}
      {Object.keys(changes).length === 0 ? (
        <p>No value would change: the pillar in effect is what the master compiles now.</p>
      ) : (
        <>
          <Diff title="What would change" text={diffOf(changes)} />
          <p class="muted">A secret that changes is masked on both sides.</p>
        </>
      )}
    </>
  );
}

function endpointText(endpoint: Value): string {
  const fields = Object.entries(isMapping(endpoint) ? endpoint : {}).filter(([, value]) => value !== null);
  return fields.map(([name, value]) => `${name} ${cellText(value)}`).join(", ") || "none";
}

function diffOf(changes: Mapping): string {
  const signed = (sign: string, value: Value | undefined): string[] =>
    value === undefined
      ? []
      : valueLines(value).map(
          ({ depth, lead, text }) => `${sign}${"  ".repeat(depth + 1)}${lead && `${lead} `}${text}`,
        );
  return Object.entries(changes as Record<string, Mapping>)
    .flatMap(([path, change]) => [
      ` ${path}${"at" in change ? `, at item ${cellText(change.at)}` : "old_order" in change ? ", in another order" : ""}`,
      ...["old", "removed", "old_order"].flatMap((key) => signed("-", change[key])),
      ...["new", "added", "new_order"].flatMap((key) => signed("+", change[key])),
    ])
    .join("\n");
}

function resultOf(outcome: MinionOutcome, seen: Preview, after: Preview | undefined): RefreshResult {
  const isAsSeen = after?.in_effect === seen.fresh;
  const effect = !after
    ? "The master could not be asked which pillar is now in effect."
    : isAsSeen
      ? "The pillar that you saw is in effect."
      : after.in_effect === seen.in_effect
        ? "The pillar in effect is as it was."
        : "The pillar changed again, so what is in effect is not what you saw. Read it below.";
  const more = after && after.fresh !== after.in_effect && outcome.ok && "The master's has changed since.";
  const said = outcome.ok ? outcome.notice : cellText(outcome.error);
  const lead = outcome.ok
    ? "Refreshed."
    : outcome.returned
      ? "The refresh failed."
      : "The proxy did not answer.";
  const text = (
    <>
      <strong>{lead}</strong> {effect} {more}{" "}
      {outcome.jid && <a href={links.job(outcome.jid)}>See the job</a>}
      {said && <p class="mono device-reason">{said}</p>}
    </>
  );
  return { tone: !outcome.ok ? "bad" : isAsSeen && !said ? "good" : "warn", text };
}
