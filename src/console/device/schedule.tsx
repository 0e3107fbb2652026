// The schedule, and for the job that is chosen, where each of its settings came from.
import type { VNode } from "preact";
import { startOf } from "../../base/jid.ts";
import type { ExplainedJob, ScheduleExplanation } from "../../client/results/device.ts";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { cellText } from "../../tables/table.ts";
import { links } from "../app/links.ts";
import { hrefWith, param } from "../app/location.ts";
import type { TableColumn } from "../ui/columns.ts";
import { Section } from "../ui/page.tsx";
import { Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { Read, ReadAt, useReading } from "./reading.tsx";

type Row = ExplainedJob & { name: string; isOff: boolean };
type Setting = Record<"setting" | "value" | "layer" | "overrides", string>;

const LAYERS: Record<string, string> = {
  "built-in": "Built in",
  config: "Proxy config",
  pillar: "Pillar",
  runtime: "Runtime edit",
};
const layerName = (layer: string | null): string => LAYERS[layer ?? ""] ?? layer ?? "";

function timingOf({ settings }: Row): string {
  const given = (names: Record<string, (text: string) => string>): string[] =>
    Object.entries(names).flatMap(([name, say]) =>
      settings[name]?.value ? say(cellText(settings[name].value)) : [],
    );
  const interval = given({
    days: (n) => `${n} d`,
    hours: (n) => `${n} h`,
    minutes: (n) => `${n} min`,
    seconds: (n) => `${n} s`,
  });
  const others = given({
    cron: (line) => `cron ${line}`,
    when: (at) => `at ${at}`,
    once: (at) => `once, at ${at}`,
  });
  return [...(interval.length > 0 ? [`every ${interval.join(" ")}`] : []), ...others].join(", ");
}

const COLUMNS: TableColumn<Row>[] = [
  {
    key: "job",
    label: "Job",
    value: ({ name }) => name,
    cell: ({ name }) => <a href={hrefWith({ job: name })}>{name}</a>,
  },
  { key: "function", label: "Function", kind: "code", value: ({ settings }) => settings.function?.value },
  { key: "timing", label: "Timing", value: timingOf },
  {
    ...{ key: "next", label: "Next run", width: 14, value: (row) => row.next_run_utc },
    cell: ({ problem, isOff, running, next_run_utc }) => {
      if (problem !== undefined) return <Status tone="bad">Malformed</Status>;
      if (running) return <Status tone="busy">Running</Status>;
      if (isOff) return <Status tone="neutral">Disabled</Status>;
      return next_run_utc ? <Ago at={next_run_utc} /> : <span class="muted">None</span>;
    },
  },
  {
    ...{ key: "last", label: "Last run", width: 24, value: ({ last_run }) => last_run?.jid },
    cell: ({ last_run: last, settings }) => {
      if (!last) return <span class="muted">Not since the proxy began</span>;
      const when = <Ago at={startOf(last.jid).getTime()} />;
      return (
        <>
          <Status tone={last.success ? "good" : "bad"}>{last.success ? "Succeeded" : "Failed"}</Status>{" "}
          {settings.return_job?.value === false ? when : <a href={links.job(last.jid)}>{when}</a>}
        </>
      );
    },
  },
  { key: "defined", label: "Defined in", value: ({ defined_in }) => layerName(defined_in) },
];

const SETTINGS: TableColumn<Setting>[] = [
  { key: "setting", label: "Setting", value: ({ setting }) => setting },
  { key: "value", label: "Value", kind: "code", value: ({ value }) => value },
  { key: "layer", label: "From", value: ({ layer }) => layer },
  { key: "overrides", label: "Overrides", value: ({ overrides }) => overrides },
];

export function Schedule({ device }: { device: DeviceSummary }): VNode {
  const reading = useReading<ScheduleExplanation>(device, "schedule.explain", 10);
  return (
    <Read reading={reading} what="the schedule">
      {({ value: { shared, jobs } }) => {
        const isOff = shared.enabled === false;
        const rows = Object.entries(jobs)
          .map(([name, job]): Row => ({
            ...job,
            name,
            isOff: isOff || job.settings.enabled?.value === false,
          }))
          .sort((a, b) => Number(a.name.startsWith("__")) - Number(b.name.startsWith("__")));
        const chosen = rows.find(({ name }) => name === param("job")) ?? rows[0];
        const common = Object.entries(shared).flatMap(([name, value]) =>
          name === "enabled" ? [] : `${name} ${cellText(value)}`,
        );
        return (
          <>
            {isOff && (
              <Note tone="warn">The whole schedule is off. The job schedule.enable turns it on.</Note>
            )}
            {common.length > 0 && <Note tone="neutral">For all jobs: {common.join(", ")}.</Note>}
            <Section title="Scheduled jobs" actions={<ReadAt reading={reading} />}>
              <DataTable
                label="Scheduled jobs"
                rows={rows}
                columns={COLUMNS}
                rowKey={({ name }) => name}
                current={chosen?.name}
                empty={
                  <Message title="Nothing is scheduled">
                    Add jobs under schedule in its pillar, and refresh it.
                  </Message>
                }
              />
            </Section>
            {chosen && <Settings job={chosen} />}
          </>
        );
      }}
    </Read>
  );
}

function Settings({ job: { name, settings, shadowed, problem, saved, last_skipped } }: { job: Row }): VNode {
  const names = new Set([...Object.keys(settings), ...shadowed.map(({ setting }) => setting)]);
  const rows = [...names].map((setting) => ({
    setting,
    value: settings[setting] ? cellText(settings[setting].value) : "(not set)",
    layer: layerName(settings[setting]?.layer ?? null),
    overrides: shadowed
      .flatMap((each) =>
        each.setting === setting ? `${cellText(each.value)} (${layerName(each.layer)})` : [],
      )
      .join(", "),
  }));
  return (
    <Section title={`Settings of ${name}`}>
      {problem !== undefined && <Note tone="bad">It does not run: {problem}</Note>}
      {saved === false && (
        <Note tone="warn">Its runtime edits are not stored, and end when the proxy restarts.</Note>
      )}
      {last_skipped && (
        <Note tone="neutral">
          A run was skipped at {last_skipped.at}, by the proxy's clock: {last_skipped.reason}.
        </Note>
      )}
      <DataTable
        label="Settings"
        rows={rows}
        columns={SETTINGS}
        rowKey={({ setting }) => setting}
        sortParam="settings"
        empty={<Message title="It has no settings">Give it a function and a time.</Message>}
      />
    </Section>
  );
}
