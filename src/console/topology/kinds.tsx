// How each kind of link is named and marked, on the map and beside it.
import type { VNode } from "preact";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { numeral } from "../ui/words.ts";
import { KINDS } from "./network.ts";
import type { CableKind } from "./network.ts";

export const KIND_LOOKS: Record<CableKind, { word: string; tone: Tone; sign?: string }> = {
  wrong: { word: "Wrong", tone: "bad", sign: "×" },
  missing: { word: "Missing", tone: "bad", sign: "−" },
  unexpected: { word: "Unexpected", tone: "warn", sign: "+" },
  half: { word: "One end only", tone: "warn", sign: "→" },
  unchecked: { word: "Could not be checked", tone: "neutral", sign: "?" },
  old: { word: "Last known", tone: "neutral" },
  seen: { word: "Reported", tone: "info" },
  right: { word: "Right", tone: "good" },
};

export function KindLabel({ kind }: { kind: CableKind }): VNode {
  return <Status tone={KIND_LOOKS[kind].tone}>{KIND_LOOKS[kind].word}</Status>;
}

export const worstOf = (kinds: CableKind[]): CableKind => KINDS.find((kind) => kinds.includes(kind))!;

/** The sign of the worst of some parallel links, and how many there are: "× 1 of 4" is one wrong link of four. */
export function LinkMark({ kinds, x, y }: { kinds: CableKind[]; x: number; y: number }): VNode | null {
  const worst = worstOf(kinds);
  const { sign, tone } = KIND_LOOKS[worst];
  const some = kinds.filter((kind) => kind === worst).length;
  const count =
    kinds.length < 2 ? "" : (sign && some < kinds.length ? `${some} of ` : "") + numeral(kinds.length);
  const text = [sign, count].filter(Boolean).join(" ");
  const width = 11 + 6.4 * text.length;
  if (!text) return null;
  return (
    <g class={sign ? "topology-mark signed" : "topology-mark"} data-tone={sign ? tone : "neutral"}>
      <rect x={x - width / 2} y={y - 8.5} width={width} height={17} rx={8.5} />
      <text x={x} y={y}>
        {text}
      </text>
    </g>
  );
}

export function Legend({ isChecked }: { isChecked: boolean }): VNode {
  const shown: CableKind[] = isChecked
    ? ["right", "wrong", "missing", "unexpected", "half", "unchecked", "old"]
    : ["seen", "half", "old"];
  const line = (kinds: CableKind[], words: string): VNode => (
    <li>
      <svg width="42" height="20" aria-hidden="true">
        <path class={`topology-line ${kinds[0]}`} d="M0 10h42" />
        <LinkMark kinds={kinds} x={21} y={10} />
      </svg>
      {words}
    </li>
  );
  return (
    <ul class="topology-legend small muted" aria-label="Legend">
      {shown.map((kind) => line([kind], KIND_LOOKS[kind].word))}
      {line(["seen", "seen"], "Parallel")}
      <li>
        <svg class="topology-node loose" width="30" height="20" aria-hidden="true">
          <rect x="1" y="2" width="28" height="16" rx="8" />
        </svg>
        Not managed
      </li>
    </ul>
  );
}
