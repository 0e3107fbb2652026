// Text that is shown a part at a time, since laying out megabytes of it stops the page for seconds.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { counted, numeral } from "./words.ts";

const FIRST_CHARACTERS = 10_000;
const MORE_CHARACTERS = 100_000;

export function LongText(props: { text: string; show?: (part: string) => ComponentChildren }): VNode {
  const { text, show = (part) => part } = props;
  const [limit, setLimit] = useState(FIRST_CHARACTERS);
  const left = text.length - limit;
  return (
    <>
      {show(text.slice(0, limit))}
      {left > 0 && (
        <Button icon="open" onClick={() => setLimit(limit + MORE_CHARACTERS)}>
          Show {left > MORE_CHARACTERS && `${numeral(MORE_CHARACTERS)} of `}
          {counted(left, "more character")}
        </Button>
      )}
    </>
  );
}
