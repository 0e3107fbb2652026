// The master's events, as they happen.
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.ts";
import { links } from "../app/links.ts";
import { param, setParams } from "../app/location.ts";
import { may } from "../data/session.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { Checkbox, SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { clockTime } from "../ui/time.tsx";
import { ValueView } from "../ui/value.tsx";
import { counted, numeral } from "../ui/words.ts";
import { EventLog, isRoutineRead, MAX_EVENTS } from "./event-log.ts";
import type { LogEntry } from "./event-log.ts";
import { useOwnStream } from "./own-stream.ts";

const DRAW_MS = 250;
const TELLING = ["id", "fun", "act", "action", "state", "status", "user"];

export function LiveEvents(): VNode {
  const typed = param("tag").trim();
  const tag = /[*?[]/.test(typed) ? typed : `*${typed}*`;
  const showsReads = useRef(false);
  showsReads.current = param("reads") !== "";
  const log = useMemo(() => new EventLog(), [tag]);
  const [link, setLink] = useState<{ isOpen: boolean; error?: unknown }>({ isOpen: false });
  const [isPaused, setPaused] = useState(false);
  const [rows, setRows] = useState<LogEntry[]>([]);
  const [chosen, setChosen] = useState<LogEntry>();
  const opened = useRef<EventLog>(undefined);
  useOwnStream(tag, {
    opened() {
      if (opened.current === log) log.add();
      opened.current = log;
      setLink({ isOpen: true });
    },
    heard: (event) => void ((showsReads.current || !isRoutineRead(event)) && log.add(event)),
    closed: (error) => setLink({ isOpen: false, error }),
  });
  useEffect(() => (setRows([]), setChosen(undefined), setPaused(false)), [log]);
  useEffect(() => {
    if (isPaused) return;
    const draw = (): void => {
      const newest = log.newestFirst();
      setRows((shown) => (shown[0] === newest[0] ? shown : newest));
    };
    const timer = setInterval(draw, DRAW_MS);
    return () => clearInterval(timer);
  }, [log, isPaused]);
  const columns = useMemo(() => columnsOf(setChosen), []);
  const [tone, word] = isPaused
    ? (["neutral", "Paused"] as const)
    : link.isOpen
      ? (["good", "Listening"] as const)
      : (["warn", "Not listening"] as const);
  const jid = /^salt\/job\/(\d{20})\//.exec(chosen?.event?.tag ?? "")?.[1];
  return (
    <>
      <div class="toolbar">
        <SearchField
          label="Filter by tag"
          placeholder="A part of a tag, or a glob: salt/job/*"
          value={param("tag")}
          onInput={(text) => setParams({ tag: text })}
        />
        <Checkbox
          label="Show routine reads"
          isChecked={showsReads.current}
          onChange={(isOn) => setParams({ reads: isOn ? "1" : "" })}
        />
        <span class="grow" />
        <Status tone={tone}>{word}</Status>
        <Button onClick={() => setPaused(!isPaused)}>{isPaused ? "Go on" : "Pause"}</Button>
      </div>
      {link.error !== undefined && (
        <Note tone="warn">{messageOf(link.error)} Events are missed until it is back.</Note>
      )}
      <div class={chosen ? "jobs-events" : undefined}>
        <DataTable
          label="Events"
          rows={rows}
          columns={columns}
          rowKey={({ number }) => String(number)}
          current={chosen && String(chosen.number)}
          empty={
            <Message title="No events yet">
              Events are not stored. Leave this open, and they appear as they happen.
            </Message>
          }
        />
        {chosen?.event && (
          <Section
            title="Event"
            actions={
              <>
                {jid && <LinkButton href={links.job(jid)}>Open the job</LinkButton>}
                <Button
                  kind="quiet"
                  icon="close"
                  label="Close the event"
                  onClick={() => setChosen(undefined)}
                />
              </>
            }
          >
            <code>{chosen.event.tag}</code>
            <ValueView key={chosen.number} value={chosen.event.data} />
          </Section>
        )}
      </div>
      <p class="muted small">
        {counted(log.heard, "event")} heard. The last {numeral(MAX_EVENTS)} are kept.
        {!may("state.event") && " Your rules show only the events whose facts you could ask for."}
      </p>
    </>
  );
}

function columnsOf(choose: (entry: LogEntry) => void): TableColumn<LogEntry>[] {
  return [
    { key: "time", label: "Heard", width: 8, value: ({ time }) => time, cell: ({ time }) => clockTime(time) },
    {
      key: "tag",
      label: "Tag",
      width: 46,
      value: ({ event }) => event?.tag,
      cell: (entry) =>
        entry.event ? (
          <button type="button" class="jobs-tag mono" onClick={() => choose(entry)}>
            {entry.event.tag}
          </button>
        ) : (
          <Status tone="warn">Events may have been missed here</Status>
        ),
    },
    {
      key: "about",
      label: "About",
      width: 26,
      value: ({ event }) =>
        TELLING.flatMap((name) => event?.data[name])
          .filter((value) => typeof value === "string")
          .join(" · "),
    },
  ];
}
