// One plan: where it stands, and what it would do or has done.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { PlanView } from "../../client/results/plans.ts";
import { links } from "../app/links.ts";
import { hrefWith, param, setParams } from "../app/location.ts";
import { Button } from "../ui/button.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { PlanActions } from "./actions.tsx";
import { AuditTrail } from "./audit.tsx";
import { DeviceProgressTable, Outcomes, Summary } from "./progress.tsx";
import { Review } from "./review.tsx";
import { Standing } from "./standing.tsx";
import { hasBegun, planLook } from "./states.ts";
import { usePlan } from "./use-plan.ts";

const TABS = { review: "Review", devices: "Devices", audit: "Audit trail" };

export function PlanPage({ id }: { id: string }): VNode {
  const query = usePlan(id);
  const { review, progress } = query.data ?? {};
  const [before, acknowledge] = useEarlierVersion(review);
  const isBegun = progress !== undefined && hasBegun(progress);
  const tab = Object.hasOwn(TABS, param("tab")) ? param("tab") : isBegun ? "devices" : "review";
  const [label, tone] = progress
    ? planLook(progress.status, progress.approvals.length, progress.approvals_needed)
    : [];
  const whyNot =
    (query.isStale && "What you see is out of date.") ||
    (before !== undefined && "The plan has changed since you opened it. Review it again.");
  return (
    <Page
      title={review?.message || `Plan ${id}`}
      parent={{ label: "Changes", href: links.plans() }}
      status={
        tone && (
          <Status isBadge tone={query.isStale ? "neutral" : tone}>
            {query.isStale ? `Last seen: ${label!.toLowerCase()}` : label}
          </Status>
        )
      }
      about={
        review && (
          <>
            <span class="mono">{id}</span> · by {review.author}, <Ago at={review.time} />
            {review.ticket && ` · ${review.ticket}`}
          </>
        )
      }
      actions={query.data && <PlanActions plan={query.data} whyNot={whyNot} reload={query.reload} />}
      tabs={
        review &&
        Object.entries(TABS).map(([key, text]) => ({
          label: text,
          href: hrefWith({ tab: key }),
          isCurrent: key === tab,
        }))
      }
    >
      <Loaded query={query} what="the plan">
        {(plan) => (
          <>
            {before && (
              <Note
                tone="bad"
                action={
                  <Button onClick={() => (acknowledge(), setParams({ tab: "review" }))}>
                    Review it again
                  </Button>
                }
              >
                <strong>This plan has changed since you opened it.</strong> Earlier approvals no longer count.{" "}
                <Differing before={before} now={plan.review} />
              </Note>
            )}
            <Standing plan={plan} />
            {isBegun && <Summary progress={plan.progress} />}
            {tab !== "audit" && <Outcomes progress={plan.progress} />}
            {tab === "review" && <Review plan={plan} />}
            {tab === "devices" && <DeviceProgressTable plan={plan} isLive={!query.isStale} />}
            {tab === "audit" && <AuditTrail id={id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The version that the user last looked at, if the plan is now another, and the way to say that they have seen that. */
function useEarlierVersion(review: PlanView | undefined): [PlanView | undefined, () => void] {
  const seen = useRef(review);
  const [, redraw] = useState<object>();
  if (!seen.current || seen.current.status === "creating") seen.current = review;
  const acknowledge = (): void => ((seen.current = review), redraw({}));
  return [review && seen.current?.digest !== review.digest ? seen.current : undefined, acknowledge];
}

function Differing({ before, now }: { before: PlanView; now: PlanView }): VNode | null {
  const changeOf = ({ devices }: PlanView, id: string): string =>
    JSON.stringify([devices[id]?.diff, devices[id]?.commands, devices[id]?.timer]);
  const ids = Object.keys(now.devices).filter((id) => changeOf(before, id) !== changeOf(now, id));
  if (ids.length === 0) return null;
  return (
    <>
      The change now differs on <DeviceList ids={ids} />.
    </>
  );
}
