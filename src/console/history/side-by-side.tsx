// Two configs, line beside line. On a narrow screen they are one column.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ConfigComparison } from "../../client/results/history.ts";
import { param, setParams } from "../app/location.ts";
import { Checkbox } from "../ui/form.tsx";
import { Message, Note } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";
import { alignedRows, changedWords } from "./aligned.ts";
import type { Side } from "./aligned.ts";
import { Counts } from "./author.tsx";
import { Lines, Marked, widthOf } from "./lines.tsx";

const NARROW = matchMedia("(max-width: 48rem)");
const narrow = signal(NARROW.matches);
NARROW.addEventListener("change", ({ matches }) => (narrow.value = matches));

export function SideBySide({ comparison }: { comparison: ConfigComparison }): VNode {
  const { lines, edits, exact } = comparison;
  const [isNarrow, isWhole] = [narrow.value, param("whole") !== ""];
  const [opened, setOpened] = useState<number[]>([]);
  const rows = useMemo(
    () => alignedRows(comparison, { isNarrow, isOpen: (at) => isWhole || opened.includes(at) }),
    [comparison, isNarrow, isWhole, opened],
  );
  const removed = useMemo(() => edits.flatMap((edit) => edit.removed), [edits]);
  const width = useMemo(() => Math.max(widthOf(lines), widthOf(removed)), [comparison]);
  const hasAlike = useMemo(
    () =>
      rows.some(
        (row) => "old" in row && row.old?.text.includes("********") && row.old.other === row.old.text,
      ),
    [rows],
  );
  const row = (at: number): VNode => {
    const each = rows[at]!;
    if ("hidden" in each)
      return (
        <button
          type="button"
          class="history-fold"
          onClick={(event) => {
            // The button goes, and the keyboard would lose its place.
            event.currentTarget.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
            setOpened([...opened, each.at]);
          }}
        >
          Show {counted(each.hidden, "unchanged line")}
        </button>
      );
    return (
      <>
        {!(isNarrow && each.new) && <Half side={each.old} kind={each.isSame ? "same" : "removed"} />}
        {!(isNarrow && !each.new) && <Half side={each.new} kind={each.isSame ? "same" : "added"} />}
      </>
    );
  };
  const [from, to] = [comparison.old, comparison.new].map(
    ({ minion, version }) => `${minion}, version ${version}`,
  );
  return (
    <>
      {!exact && (
        <Note tone="warn">
          Secrets were not compared, so masked lines that look alike may differ. Either the device enciphers
          them anew at each reading, or you lack a rule for <code>net.config</code> on both devices.
        </Note>
      )}
      {exact && hasAlike && (
        <Note>Where a removed and an added line look alike, the masked secret differs.</Note>
      )}
      <div class="diff card">
        <div class="diff-head row small">
          <span class="grow muted">
            From {from} to {to}
          </span>
          <Counts removed={removed.length} added={edits.reduce((sum, { added }) => sum + added, 0)} />
          <Checkbox
            label="Whole config"
            isChecked={isWhole}
            onChange={(on) => setParams({ whole: on ? 1 : undefined })}
          />
        </div>
        {edits.length === 0 && !isWhole ? (
          <Message title="No line differs">Choose another version, or another device.</Message>
        ) : (
          <Lines label="Comparison" count={rows.length} width={width} row={row} />
        )}
      </div>
    </>
  );
}

function Half({ side, kind }: { side?: Side; kind: "same" | "removed" | "added" }): VNode {
  if (!side) return <div class="history-half history-none" />;
  const { number, text, other } = side;
  return (
    <div class={`history-half ${kind}`}>
      <span class="history-number">{number}</span>
      <span class="history-sign">{{ same: "", removed: "-", added: "+" }[kind]}</span>
      <span class="history-text">
        <Marked text={text} marks={other === undefined ? [] : changedWords(text, other)} />
      </span>
    </div>
  );
}
