// Chooses what a version is compared with: the one before it, the URL's `old`, or a version of the device `with`.
import type { VNode } from "preact";
import type { ConfigComparison, StoredVersion } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { LinkButton } from "../ui/button.tsx";
import { TextField } from "../ui/form.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { useVersions, versionLink } from "./data.ts";
import { NotKept } from "./not-kept.tsx";
import { Restore } from "./restore.tsx";
import { SideBySide } from "./side-by-side.tsx";
import { VersionAbout, VersionChoice } from "./versions.tsx";
import type { DeviceVersions } from "./versions.tsx";

export function Compare({ id, versions, chosen }: DeviceVersions & { chosen: StoredVersion }): VNode {
  const [oldId, asked] = [param("with").trim() || id, param("old")];
  const isOwn = oldId === id;
  const others = useVersions(isOwn ? "" : oldId, { isTyped: true });
  const choices = isOwn ? versions : (others.data ?? []);
  const usual = isOwn ? versions[versions.indexOf(chosen) - 1] : choices.at(-1);
  const old = asked ? choices.find(({ version }) => String(version) === asked) : usual;
  const body = (): VNode => {
    if (old) {
      const kwarg = { id, new: chosen.version, old_id: oldId, old: old.version };
      return (
        <>
          {isOwn && chosen.version - old.version > 1 && (
            <Note>
              This holds all changes since version {old.version}, and not only those of version{" "}
              {chosen.version}.
            </Note>
          )}
          <Comparison key={JSON.stringify(kwarg)} kwarg={kwarg} />
        </>
      );
    }
    if (choices.length === 0)
      return (
        <Message title={`There is no backup of ${oldId}`}>
          Give the whole name of a device that has one.
        </Message>
      );
    if (asked) return <NotKept id={oldId} version={asked} />;
    return (
      <Message
        title={
          chosen.version === 1
            ? "This is the first version"
            : "The versions before this one are no longer kept"
        }
        action={<LinkButton href={versionLink(id, chosen.version, "text")}>Read its text</LinkButton>}
      >
        Choose another version to compare it with, or name another device.
      </Message>
    );
  };
  return (
    <>
      <div class="columns">
        <div class="history-side">
          <div class="toolbar">
            {choices.length > 0 && (
              <VersionChoice label="From" name="old" versions={choices} value={old?.version} />
            )}
            <TextField
              label="Of device"
              value={param("with")}
              placeholder={id}
              onInput={(text) => setParams({ with: text, old: undefined })}
            />
            {old && isOwn && <Restore id={id} stored={old} />}
          </div>
          {old && <VersionAbout version={old} />}
        </div>
        <div class="history-side">
          <div class="toolbar">
            <VersionChoice label="To" name="version" versions={versions} value={chosen.version} />
            {old?.version !== chosen.version || !isOwn ? <Restore id={id} stored={chosen} /> : null}
          </div>
          <VersionAbout version={chosen} />
        </div>
      </div>
      {isOwn ? (
        body()
      ) : (
        <Loaded query={others} what={`the history of ${oldId}`}>
          {body}
        </Loaded>
      )}
    </>
  );
}

function Comparison({ kwarg }: { kwarg: Record<string, string | number> }): VNode {
  const query = useQuery((signal) => api.runner<ConfigComparison>("backup.compare", { kwarg, signal }), []);
  return (
    <Loaded query={query} what="the comparison">
      {(comparison) => <SideBySide comparison={comparison} />}
    </Loaded>
  );
}
