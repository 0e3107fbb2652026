// A state, as a shape and a word.
import "./status.css";
import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./icon.tsx";

export type Tone = "good" | "warn" | "bad" | "busy" | "info" | "neutral";

/** `isBadge` gives it a ground of its own, for the state of a whole view. */
export function Status(props: { tone: Tone; isBadge?: boolean; children: ComponentChildren }): VNode {
  return (
    <span class={props.isBadge ? "status badge" : "status"} data-tone={props.tone}>
      <Icon name={props.tone} />
      {props.children}
    </span>
  );
}
