// One job, the same while it runs and afterwards.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { listSome } from "../../base/list-some.ts";
import type { Value } from "../../base/values/value.ts";
import type { JobProgress } from "../../client/results/jobs.ts";
import { ApiError } from "../../client/transport.ts";
import { links } from "../app/links.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { Facts, Page } from "../ui/page.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { Ago, fullTime } from "../ui/time.tsx";
import { ValueView } from "../ui/value.tsx";
import { counted, numeral } from "../ui/words.ts";
import { useJob } from "./follow-job.ts";
import { byWhom } from "./job-list.tsx";
import type { ShownJob, Silence } from "./outcomes.ts";
import { Results, SILENCES } from "./results.tsx";
import { ConfirmRun, dryRuns } from "./start.tsx";

export function JobView({ jid }: { jid: string }): VNode {
  const { query, outcomes } = useJob(jid);
  const { data, error } = query;
  return (
    <Page
      title={data?.job.fun ?? jid}
      parent={{ label: "Jobs", href: links.jobs() }}
      status={
        data?.job.dry_run && (
          <Status tone="info" isBadge>
            Dry run
          </Status>
        )
      }
      actions={data?.calls.length === 1 && <LinkButton href={formOf(data)}>Open the form</LinkButton>}
    >
      {error instanceof ApiError && error.status === 404 ? (
        <Message title="No such job" action={<LinkButton href={links.jobs()}>See past jobs</LinkButton>}>
          {error.message}
        </Message>
      ) : (
        <Loaded query={query} what="the job">
          {(progress) => {
            // New each time: the outcomes change in place, and a part whose props are the same is not drawn again.
            const shown = { ...progress, outcomes };
            return (
              <>
                <About shown={shown} />
                {progress.job.dry_run && <RealRunOffer shown={shown} />}
                <Results shown={shown} />
              </>
            );
          }}
        </Loaded>
      )}
    </Page>
  );
}

/** With no arguments, since the stored ones are masked. A target that was cut short would mean other devices. */
function formOf({ job: { fun, target, tgt_type, written_target, written_type } }: JobProgress): string {
  const [tgt, type] = written_target ? [written_target, written_type] : [target, tgt_type];
  return links.run(/…$| and \d+ more$/.test(tgt) ? { fun } : { fun, tgt, tgt_type: type });
}

function isWrittenOtherwise({ target, written_target }: JobProgress["job"]): boolean {
  return !!written_target && written_target.replaceAll(" ", "") !== target.replaceAll(" ", "");
}

function About({ shown: { job, calls, outcomes } }: { shown: ShownJob }): VNode {
  const counts: [Tone, string, string[]][] = [
    ["good", "Succeeded", outcomes.idsThatFailed(false)],
    ["bad", "Failed", outcomes.idsThatFailed(true)],
    ...Object.entries(SILENCES).map(([silence, { tone, word }]): [Tone, string, string[]] => [
      tone,
      word,
      outcomes.idsThatAre(silence as Silence),
    ]),
  ];
  const given = calls.flatMap(({ typed = [], arg = [], kwarg = {} }): Value[] => [
    ...typed,
    ...arg,
    ...(Object.keys(kwarg).length > 0 ? [kwarg] : []),
  ]);
  return (
    <div class="card jobs-about">
      <Facts
        items={[
          [
            counted(job.minions, "device"),
            <span class="jobs-counts" role="status">
              {counts.map(
                ([tone, word, { length }]) =>
                  length > 0 && (
                    <Status tone={tone}>
                      {numeral(length)} {word.toLowerCase()}
                    </Status>
                  ),
              )}
            </span>,
          ],
          [
            "Started",
            <>
              {fullTime(job.time)} (<Ago at={job.time} />)
            </>,
          ],
          ["By", byWhom(job)],
          ["Target", <code>{job.target}</code>],
          ["Written as", isWrittenOtherwise(job) && <code>{job.written_target}</code>],
          ["Arguments", given.length > 0 && given.map((value) => <ValueView value={value} lines={10} />)],
          ["Job id", <code>{job.jid}</code>],
        ]}
      />
    </div>
  );
}

function RealRunOffer({ shown: { job, outcomes } }: { shown: ShownJob }): VNode {
  const { jid } = job;
  const [asked, setAsked] = useState<string[]>();
  const form = dryRuns.get(jid);
  if (!form)
    return <Note>This was a dry run. For a real one, open the form and give the arguments there.</Note>;
  const passed = new Set(outcomes.idsThatFailed(false));
  const whyNot =
    (outcomes.idsThatAre("waiting").length > 0 && "The dry run has not ended.") ||
    (passed.size === 0 && "The dry run succeeded on no device.");
  const chosen = new Set(asked);
  const others = form.ids.filter((id) => !chosen.has(id));
  const ask = (): void => setAsked(form.ids.filter((id) => passed.has(id)));
  return (
    <>
      <Note
        action={
          <Button kind="primary" whyNot={whyNot} onClick={ask}>
            Run for real…
          </Button>
        }
      >
        This is a dry run.{" "}
        {whyNot || "A real run takes the same arguments, and goes where this one succeeded."}
      </Note>
      {asked && (
        <ConfirmRun
          form={{ ...form, ids: asked, mode: "real" }}
          dryRun={jid}
          onClose={() => setAsked(undefined)}
        >
          {others.length > 0 && (
            <Note tone="warn">Left out, since the dry run did not succeed there: {listSome(others)}.</Note>
          )}
        </ConfirmRun>
      )}
    </>
  );
}
