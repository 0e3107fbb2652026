// What a view shows in the place of its data: loading, empty, failed, forbidden or out of date.
import "./states.css";
import type { ComponentChildren, VNode } from "preact";
import { ApiError } from "../../client/transport.ts";
import type { Query } from "../data/query.ts";
import { userName } from "../data/session.ts";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";
import type { IconName } from "./icon.tsx";
import type { Tone } from "./status.tsx";
import { clockTime } from "./time.tsx";

interface MessageProps {
  title: string;
  tone?: Tone;
  icon?: IconName;
  /** What to do about it. */
  children: ComponentChildren;
  action?: ComponentChildren;
}

/** Stands in the place of content, as an empty state does. */
export function Message({ title, tone = "neutral", icon = tone, children, action }: MessageProps): VNode {
  return (
    <div class="message" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={icon} />
      <strong>{title}</strong>
      <div class="muted">{children}</div>
      {action}
    </div>
  );
}

/** Stands beside content. */
export function Note(props: { tone?: Tone; action?: ComponentChildren; children: ComponentChildren }): VNode {
  const { tone = "info" } = props;
  return (
    <div class="note" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone} />
      <div>{props.children}</div>
      {props.action}
    </div>
  );
}

/** Why something that the user set off has failed. */
export function Failure({ error }: { error?: Error }): VNode | null {
  return error ? <Note tone="bad">{error.message}</Note> : null;
}

export function Loading({ what }: { what: string }): VNode {
  return (
    <div class="message loading" data-tone="busy" role="status">
      <Icon name="busy" />
      <span class="muted">Loading {what}…</span>
    </div>
  );
}

/** `children` says which rule is missing. */
export function Forbidden({ what, children }: { what: string; children: ComponentChildren }): VNode {
  return (
    <Message icon="lock" title={`${userName.value} may not see ${what}`}>
      <p>{children}</p>
      <p>
        Ask whoever runs the master to add a rule under <code>external_auth</code>.
      </p>
    </Message>
  );
}

interface LoadedProps<T> {
  query: Query<T>;
  /** What is loaded, as in "the plans". */
  what: string;
  children: (data: T) => ComponentChildren;
}

/** A query's data, or why there is none. */
export function Loaded<T>({ query, what, children }: LoadedProps<T>): VNode {
  const { data, error, loadedAt, isStale, isLoading } = query;
  const retry = (
    <Button icon="refresh" onClick={query.reload} isBusy={isLoading}>
      Try again
    </Button>
  );
  if (loadedAt !== undefined)
    return (
      <div class={isStale ? "loaded stack stale" : "loaded stack"}>
        {isStale && (
          <Note tone="warn" action={error && retry}>
            Out of date: this is how it was at {clockTime(loadedAt)}. {error?.message}
          </Note>
        )}
        {children(data as T)}
      </div>
    );
  if (!error) return <Loading what={what} />;
  if (error instanceof ApiError && error.denied) return <Forbidden what={what}>{error.message}</Forbidden>;
  return (
    <Message tone="bad" title={`Could not load ${what}`} action={retry}>
      {error.message}
    </Message>
  );
}
