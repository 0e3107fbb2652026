// The whole text of a version, with or without the version that brought each line.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { BlamedLines, StoredVersion } from "../../client/results/history.ts";
import { hrefWith, param } from "../app/location.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import { Button } from "../ui/button.tsx";
import { saveFile } from "../ui/columns.ts";
import { Visible } from "../ui/diff.tsx";
import { Loaded } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { howOf, whoOf, whyOf } from "./author.tsx";
import { versionLink } from "./data.ts";
import { Lines, widthOf } from "./lines.tsx";
import { Restore } from "./restore.tsx";
import { VersionAbout, VersionChoice } from "./versions.tsx";
import type { DeviceVersions } from "./versions.tsx";

type TextProps = DeviceVersions & { chosen: StoredVersion };
/** With blame, each line has an origin. */
type Config = { lines: string[]; origins?: BlamedLines[] };

async function loadText(id: string, version: number, signal: AbortSignal): Promise<Config> {
  const text = await api.runner<string>("backup.show", { kwarg: { id, version }, signal });
  return { lines: text.replace(/\n$/, "").split("\n") };
}

async function loadBlame(id: string, version: number, signal: AbortSignal): Promise<Config> {
  const groups = await api.runner<BlamedLines[]>("backup.blame", {
    kwarg: { id, version, group: true },
    signal,
  });
  return {
    lines: groups.flatMap(({ lines }) => lines),
    origins: groups.flatMap((group) => group.lines.map(() => group)),
  };
}

export function VersionText({ isBlame, ...props }: TextProps & { isBlame: boolean }): VNode {
  const { id, versions, chosen } = props;
  const { version } = chosen;
  const query = useQuery((signal) => (isBlame ? loadBlame : loadText)(id, version, signal), [version]);
  const save = (): void => saveFile(`${id}-v${version}-masked.txt`, `${query.data?.lines.join("\n")}\n`);
  return (
    <>
      <div class="history-side">
        <div class="toolbar">
          <VersionChoice label="Version" name="version" versions={versions} value={version} />
          <span class="grow" />
          <Button icon="download" onClick={save} whyNot={!query.data && "It is not loaded."}>
            Download masked text
          </Button>
          <Restore id={id} stored={chosen} />
        </div>
        <VersionAbout version={chosen} />
      </div>
      <Loaded query={query} what={isBlame ? "the blame" : "the config"}>
        {(config) => <ConfigLines key={version} {...props} {...config} />}
      </Loaded>
    </>
  );
}

function ConfigLines({ id, versions, chosen, lines, origins }: TextProps & Config): VNode {
  const width = useMemo(() => widthOf(lines), [lines]);
  const origin = (at: number): VNode | undefined => {
    const found = origins?.[at];
    if (!found) return undefined;
    const { version, source, time, line } = found;
    const stored = versions.find((each) => each.version === version);
    // Blame stops at the oldest version that it can compare, and names nobody for what was there already.
    const isOlder = source === "unknown" && stored?.source !== "unknown";
    const who = isOlder ? "or earlier" : whoOf({ users: stored?.users, ...found }) || howOf(found);
    return (
      <a
        class={line === at + 1 ? "history-origin history-first" : "history-origin"}
        href={versionLink(id, version)}
        title={[`Version ${version}`, who, !isOlder && stored && whyOf(stored)].filter(Boolean).join(" · ")}
        tabIndex={line === at + 1 ? undefined : -1}
      >
        <span>v{version}</span>
        <span>{who}</span>
        <Ago at={time} />
      </a>
    );
  };
  const row = (at: number): VNode => (
    <div class="history-half">
      {origin(at)}
      <a class="history-number" href={hrefWith({ version: chosen.version, line: at + 1 })} tabIndex={-1}>
        {at + 1}
      </a>
      <span class="history-text">
        <Visible text={lines[at]!} />
      </span>
    </div>
  );
  const line = Number(param("line"));
  return (
    <div class="diff card">
      <Lines
        label={`Version ${chosen.version} of ${id}`}
        count={lines.length}
        width={width}
        row={row}
        current={line > 0 ? line - 1 : undefined}
      />
    </div>
  );
}
