// One change of the log. Its diffs are fetched when it is opened.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DeviceVersion, LoggedChange, LoggedDiff } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { Button } from "../ui/button.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Diff } from "../ui/diff.tsx";
import { Icon } from "../ui/icon.tsx";
import { Loaded, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Ago, fullTime } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { Counts, How, whoOf, whyOf } from "./author.tsx";
import { versionLink, when } from "./data.ts";

const OPEN_DIFFS = 3;

/** It stays the same while more devices join the change. */
export const keyOf = ({ began, plan, jid, diffs, devices }: LoggedChange): string =>
  `${Date.parse(began)}-${plan ?? jid ?? (devices === 1 ? diffs[0]?.versions[0]?.minion : "")}`;

export function LogEntry({ change }: { change: LoggedChange }): VNode {
  const { devices, diffs, comment, source } = change;
  const isOpen = param("open") === keyOf(change);
  const names = diffs.flatMap(({ versions }) => versions.slice(0, 3).map(({ minion }) => minion));
  const left = devices - diffs.reduce((sum, diff) => sum + diff.devices, 0);
  return (
    <li>
      <div class="history-entry">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setParams({ open: isOpen ? undefined : keyOf(change) })}
        >
          <Icon name={isOpen ? "open" : "next"} />
          <strong>{devices > 3 ? counted(devices, "device") : names.join(", ")}</strong>{" "}
          <span class="muted">{whyOf(change)}</span>
        </button>
        <span>{whoOf(change)}</span>
        <How author={change} />
        {diffs.some(({ error }) => error) ? <Status tone="bad">Unreadable</Status> : <Counts {...change} />}
        <span class="muted">
          <Ago at={change.time} />
        </span>
      </div>
      {isOpen && (
        <div class="history-opened stack">
          <p class="muted">
            First read {fullTime(change.began)}. {comment}{" "}
            {source === "syslog" && "The name is the one that the device logged."}
          </p>
          {diffs.map((diff, at) => (
            <DiffOfMany key={diff.versions[0]!.minion} diff={diff} isFirst={at < OPEN_DIFFS} />
          ))}
          {left > 0 && (
            <Note>Other lines changed on {counted(left, "more device")}. Narrow the target to see them.</Note>
          )}
        </div>
      )}
    </li>
  );
}

function DiffOfMany({ diff, isFirst }: { diff: LoggedDiff; isFirst: boolean }): VNode {
  const [isShown, setShown] = useState(isFirst);
  const { versions, devices, error } = diff;
  const first = versions[0]!;
  const numbers = new Map(versions.map(({ minion, version }) => [minion, version]));
  return (
    <>
      <div class="row">
        <span class="grow">
          <DeviceList ids={[...numbers.keys()]} hrefOf={(id) => versionLink(id, numbers.get(id)!)} />
          {devices > versions.length && (
            <span class="muted">
              {" "}
              (the first {numeral(versions.length)} of {numeral(devices)}; narrow the target to see others)
            </span>
          )}
        </span>
        {first.version > 1 && <a href={versionLink(first.minion, first.version)}>Side by side</a>}
        {!isShown && <Button onClick={() => setShown(true)}>Show the diff</Button>}
      </div>
      {error ? (
        <Note tone="bad">{error}</Note>
      ) : first.version === 1 ? (
        <Note>
          A first backup has nothing to be compared with. Follow a device's name to read its config.
        </Note>
      ) : diff.added === null ? (
        <Note>
          These changes are too large to count, or the version before is no longer kept. Follow each device's
          name to see which.
        </Note>
      ) : (
        isShown && <VersionDiff {...first} />
      )}
    </>
  );
}

function VersionDiff({ minion, version }: DeviceVersion): VNode {
  const query = useQuery(
    (signal) =>
      api
        .runner<string>("backup.diff", { kwarg: { id: minion, old: version - 1, new: version }, signal })
        .catch(when(/has no version/, null)),
    [minion, version],
  );
  return (
    <Loaded query={query} what="the diff">
      {(text) =>
        text === null ? (
          <Note>
            Version {version - 1} of {minion} is no longer kept, so there is no diff. To keep more versions,
            raise <code>keep_backups</code>.
          </Note>
        ) : (
          <Diff
            text={text.replace(/^--- .*\n\+\+\+ .*\n/, "")}
            title={`${minion}, version ${version - 1} to ${version}`}
          />
        )
      }
    </Loaded>
  );
}
