// Any returned value, as nested text. A long one is shown a part at a time.
import "./value.css";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Value } from "../../base/values/value.ts";
import { Button } from "./button.tsx";
import { LongText } from "./long-text.tsx";
import { linesWith, valueLines } from "./value-lines.ts";
import { counted, numeral } from "./words.ts";

const FIRST_LINES = 200;
const MORE_LINES = 2000;

/** With `search`, only the lines that hold its words are shown. `lines` is how many are shown at first. */
export function ValueView(props: { value: Value; search?: string; lines?: number }): VNode {
  const { value, search = "" } = props;
  const all = useMemo(() => valueLines(value), [value]);
  const lines = useMemo(() => linesWith(all, search), [all, search]);
  const [limit, setLimit] = useState(props.lines ?? FIRST_LINES);
  const left = lines.length - limit;
  if (lines.length === 0) return <p class="muted">No line holds that. Try fewer words.</p>;
  return (
    <div class="value">
      {lines.slice(0, limit).map(({ depth, lead, text, isRemark }) => (
        <div class="value-line mono">
          {"  ".repeat(depth)}
          {lead && <span class="muted">{lead} </span>}
          {isRemark ? <i class="muted">{text}</i> : <LongText text={text} />}
        </div>
      ))}
      {left > 0 && (
        <Button icon="open" onClick={() => setLimit(limit + MORE_LINES)}>
          Show {left > MORE_LINES && `${numeral(MORE_LINES)} of `}
          {counted(left, "more line")}
        </Button>
      )}
    </div>
  );
}
