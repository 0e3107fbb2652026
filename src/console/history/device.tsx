// One device's history. The URL's `view` picks the tab, and `version` the version; without it, the newest.
import type { VNode } from "preact";
import { links } from "../app/links.ts";
import { param } from "../app/location.ts";
import { LinkButton } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, Message } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { Compare } from "./compare.tsx";
import { backUpLink, useVersions } from "./data.ts";
import { NotKept } from "./not-kept.tsx";
import { VersionText } from "./text.tsx";
import { VersionTable } from "./versions.tsx";

const VIEWS = { versions: "Versions", compare: "Compare", text: "Text", blame: "Blame" };

export function DeviceHistory({ id }: { id: string }): VNode {
  const query = useVersions(id);
  const asked = param("version");
  const view = param("view", asked ? "compare" : "versions");
  const newest = query.data?.at(-1);
  const tabs = Object.entries(VIEWS).map(([each, label]) => ({
    label,
    href: links.versions(id, each === "versions" ? {} : { view: each, version: asked }),
    isCurrent: each === view,
  }));
  return (
    <Page
      title={id}
      parent={{ label: "History", href: links.history() }}
      about={
        newest && (
          <>
            The newest version is {newest.version}, last read from the device <Ago at={newest.checked} />.
            Secrets are masked.
          </>
        )
      }
      actions={<LinkButton href={links.device(id)}>Open the device</LinkButton>}
      tabs={tabs}
    >
      <Loaded query={query} what={`the history of ${id}`}>
        {(versions) => {
          if (!newest)
            return (
              <Message
                title={`There is no backup of ${id}`}
                action={<LinkButton href={backUpLink(id)}>Back it up</LinkButton>}
              >
                Its history begins with its first <code>net.backup</code>.
              </Message>
            );
          if (!["compare", "text", "blame"].includes(view))
            return <VersionTable id={id} versions={versions} />;
          const chosen = asked ? versions.find(({ version }) => String(version) === asked) : newest;
          if (!chosen) return <NotKept id={id} version={asked} />;
          const props = { id, versions, chosen };
          return view === "compare" ? (
            <Compare {...props} />
          ) : (
            <VersionText key={view} {...props} isBlame={view === "blame"} />
          );
        }}
      </Loaded>
    </Page>
  );
}
