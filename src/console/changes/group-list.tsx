// Groups of devices, a few at a time, so that a thousand different diffs open as quickly as one.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Visible } from "../ui/diff.tsx";
import { SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Note } from "../ui/states.tsx";
import type { Tone } from "../ui/status.tsx";
import { counted } from "../ui/words.ts";
import { removedLines } from "./groups.ts";
import type { AlikeDevices } from "./groups.ts";

export function Some<T>(props: {
  items: T[];
  first: number;
  noun: string;
  children: (item: T) => ComponentChildren;
}): VNode {
  const [limit, setLimit] = useState(props.first);
  const rest = props.items.length - limit;
  return (
    <>
      {props.items.slice(0, limit).map(props.children)}
      {rest > 0 && (
        <div class="row changes-more">
          <Button onClick={() => setLimit(limit + 100)}>Show {Math.min(rest, 100)} more</Button>
          <span class="muted">{counted(rest, props.noun)} not shown</span>
        </div>
      )}
    </>
  );
}

/** What is to be said of some devices. */
export function GroupNote(props: {
  tone: Tone;
  lead: string;
  ids: string[];
  children?: ComponentChildren;
}): VNode {
  return (
    <Note tone={props.tone}>
      <strong>
        {props.lead} on {counted(props.ids.length, "device")}:
      </strong>{" "}
      <DeviceList ids={props.ids} limit={5} />
      {props.children && <div class="changes-text">{props.children}</div>}
    </Note>
  );
}

export function DiffGroups<T extends { diff: string }>(props: {
  groups: AlikeDevices<T>[];
  actions?: (group: AlikeDevices<T>) => ComponentChildren;
  children: (group: AlikeDevices<T>) => ComponentChildren;
}): VNode {
  const { groups } = props;
  // It may be config text, so it stays out of the URL.
  const [filter, setFilter] = useState("");
  const removed = useMemo(() => (groups.length > 1 ? removedLines(groups) : []), [groups]);
  const text = groups.length > 3 ? filter.trim().toLowerCase() : "";
  const shown = groups.filter(
    ({ ids, device }) => !text || [device.diff, ...ids].some((each) => each.toLowerCase().includes(text)),
  );
  return (
    <>
      {removed.length > 0 && (
        <Section title="Lines that are removed">
          <div class="diff-lines changes-removed">
            <Some items={removed} first={8} noun="removed line">
              {([line, devices]) => (
                <div class="removed">
                  <span class="mono">
                    <span class="diff-sign">-</span>
                    <Visible text={line} />
                  </span>
                  <span class="small">{counted(devices, "device")}</span>
                </div>
              )}
            </Some>
          </div>
        </Section>
      )}
      {groups.length > 3 && (
        <div class="toolbar">
          <SearchField label="Find a device or a line" value={filter} onInput={setFilter} />
          <span class="muted" role="status">
            {text && `${shown.length} of `}
            {counted(groups.length, "different diff")}
          </span>
        </div>
      )}
      <Some items={shown} first={20} noun="diff">
        {(group) => (
          <Section
            key={group.key}
            title={counted(group.ids.length, "device")}
            actions={props.actions?.(group)}
          >
            <p>
              <DeviceList ids={group.ids} />
            </p>
            {props.children(group)}
          </Section>
        )}
      </Some>
    </>
  );
}
