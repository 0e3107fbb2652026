// What the views of the whole fleet's history share.
import type { ComponentChildren, VNode } from "preact";
import { links } from "../app/links.ts";
import { href, param, setParams } from "../app/location.ts";
import { TextField } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";

const TABS = { Changes: [], Devices: ["devices"], Search: ["search"] };

export function HistoryPage(props: { tab: keyof typeof TABS; children: ComponentChildren }): VNode {
  const tabs = Object.entries(TABS).map(([label, path]) => ({
    label,
    href: href(["history", ...path]),
    isCurrent: label === props.tab,
  }));
  return (
    <Page title="History" tabs={tabs}>
      {props.children}
    </Page>
  );
}

/** A history outlives its device's key, so the target is not checked against today's devices. */
export function TargetFilter(): VNode {
  return (
    <TextField
      label="Target"
      isCode
      value={param("tgt")}
      placeholder="All devices"
      onInput={(tgt) => setParams(tgt ? { tgt } : { tgt, tgt_type: undefined })}
    />
  );
}

export const HistoryLink = ({ id }: { id: string }): VNode => <a href={links.versions(id)}>{id}</a>;
