import type { ComponentChildren, VNode } from "preact";
import { links } from "../app/links.ts";
import { Page } from "../ui/page.tsx";

export function ChangesPage(props: {
  tab: "Plans" | "Drift";
  actions: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const tabs = Object.entries({ Plans: links.plans(), Drift: links.drift() }).map(([label, href]) => ({
    label,
    href,
    isCurrent: label === props.tab,
  }));
  return (
    <Page title="Changes" tabs={tabs} actions={props.actions}>
      {props.children}
    </Page>
  );
}
