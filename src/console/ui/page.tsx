// The parts that every view is laid out with.
import "./page.css";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { links } from "../app/links.ts";
import { LinkButton } from "./button.tsx";
import { Icon } from "./icon.tsx";
import { Message } from "./states.tsx";

export interface PageLink {
  label: string;
  href: string;
  isCurrent?: boolean;
}

interface PageProps {
  title: string;
  /** The view that this one is a part of. */
  parent?: PageLink;
  /** Beside the title: a state, or a count. */
  status?: ComponentChildren;
  /** A line under the title. */
  about?: ComponentChildren;
  actions?: ComponentChildren;
  tabs?: PageLink[];
  children: ComponentChildren;
}

export function Page({ title, parent, status, about, actions, tabs, children }: PageProps): VNode {
  const tab = tabs?.find(({ isCurrent }) => isCurrent)?.label;
  useEffect(() => void (document.title = [tab, title, "Brine"].filter(Boolean).join(" · ")), [tab, title]);
  // On a phone the tabs scroll, and the current one may be out of sight.
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const right = nav.current?.querySelector("[aria-current]")?.getBoundingClientRect().right;
    if (right !== undefined) nav.current?.scrollBy(right - innerWidth / 1.5, 0);
  }, [tab]);
  return (
    <div class="page">
      <div class="page-head">
        <div class="page-title">
          {parent && (
            <span class="page-parent">
              <a href={parent.href}>{parent.label}</a>
              <Icon name="next" />
            </span>
          )}
          <h1>{title}</h1>
          {status}
        </div>
        {actions && <div class="row">{actions}</div>}
        {about && <div class="page-about muted">{about}</div>}
      </div>
      {tabs && (
        <nav class="tabs" aria-label={title} ref={nav}>
          {tabs.map(({ label, href, isCurrent }) => (
            <a href={href} aria-current={isCurrent ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      )}
      {children}
    </div>
  );
}

/** A card with a heading. A table or a diff in it goes from edge to edge. */
export function Section(props: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const id = useId();
  return (
    <section class="card section" aria-labelledby={id}>
      <div class="section-head">
        <h2 id={id}>{props.title}</h2>
        {props.actions && <div class="row">{props.actions}</div>}
      </div>
      <div class="section-body stack">{props.children}</div>
    </section>
  );
}

/** Names and values. An empty value is left out. */
export function Facts({ items }: { items: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="facts">
      {items
        .filter(([, value]) => value !== undefined && value !== null && value !== "" && value !== false)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function NotFound(): VNode {
  return (
    <Page title="No such page">
      <Message
        title="This address names no view"
        action={<LinkButton href={links.fleet()}>Go to the fleet</LinkButton>}
      >
        Check the address, or start from the fleet.
      </Message>
    </Page>
  );
}
