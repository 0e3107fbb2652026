import "./device-link.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { links } from "../app/links.ts";
import { numeral } from "./words.ts";

/** How many more ids each press shows, so that a whole fleet is never drawn at once. */
const STEP = 200;

export function DeviceLink({ id, tab, href }: { id: string; tab?: string; href?: string }): VNode {
  return (
    <a class="device-link" href={href ?? links.device(id, tab)}>
      {id}
    </a>
  );
}

/** The first few ids, and a button for more. `hrefOf` leads elsewhere than to the device. */
export function DeviceList(props: {
  ids: readonly string[];
  limit?: number;
  tab?: string;
  hrefOf?: (id: string) => string;
}): VNode {
  const { ids, limit = 8, tab } = props;
  const [extra, setExtra] = useState(0);
  // "1 more" would take the room of the id itself.
  const shown = ids.length <= limit + extra + 1 ? ids : ids.slice(0, limit + extra);
  const rest = ids.length - shown.length;
  return (
    <span class="device-list">
      {shown.map((id, at) => (
        <>
          {at > 0 && ", "}
          <DeviceLink id={id} tab={tab} href={props.hrefOf?.(id)} />
        </>
      ))}
      {rest > 0 && " and "}
      {rest > 0 && (
        <button type="button" onClick={() => setExtra(extra + STEP)}>
          {numeral(rest)} more
        </button>
      )}
    </span>
  );
}
