// One return: a state run or a config change as such, and anything else as nested text.
import type { VNode } from "preact";
import { isMapping, mapping } from "../../base/values/value.ts";
import type { Mapping, Value } from "../../base/values/value.ts";
import { isWrapped } from "../../tables/device-rows.ts";
import { cellText } from "../../tables/table.ts";
import { Diff } from "../ui/diff.tsx";
import { LongText } from "../ui/long-text.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { ValueView } from "../ui/value.tsx";
import { counted } from "../ui/words.ts";
import { isStateRun } from "./outcomes.ts";

const FIRST_LINES = 25;

export function ResultView({ value }: { value: Value }): VNode {
  if (isStateRun(value)) return <StateRun states={Object.entries(value)} />;
  const isReport =
    isWrapped(value) || (isMapping(value) && typeof value.diff === "string" && "result" in value);
  if (!isReport) return <ValueView value={value} lines={FIRST_LINES} />;
  const { result: _result, already_configured, ...parts } = value;
  return (
    <>
      {already_configured === true && !parts.comment && <p>Already configured.</p>}
      <Parts parts={parts} />
    </>
  );
}

function Parts({ parts: { comment, diff, ...others } }: { parts: Mapping }): VNode {
  // An empty answer is still the answer, if nothing else is said.
  const isSaid = Boolean(comment || diff);
  const rest = Object.entries(others).filter(
    ([name, value]) => !isEmpty(value) || (name === "out" && !isSaid),
  );
  const isDiff = typeof diff === "string";
  if (!isDiff && diff !== undefined) rest.push(["diff", diff]);
  const [only] = rest;
  return (
    <>
      <Comment text={comment} />
      {isDiff && diff !== "" && <Diff text={diff} />}
      {only && (
        <ValueView
          value={rest.length === 1 && only[0] === "out" ? only[1] : mapping(rest)}
          lines={FIRST_LINES}
        />
      )}
    </>
  );
}

function isEmpty(value: Value): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}

function Comment({ text }: { text?: Value }): VNode | null {
  return text ? (
    <pre class="jobs-comment">
      <LongText text={[text].flat().map(cellText).join("\n")} />
    </pre>
  ) : null;
}

function lookOf({ result, changes }: Mapping): [Tone, string] {
  if (result === null) return ["info", "Would change"];
  if (result !== true) return ["bad", "Failed"];
  return isMapping(changes) && Object.keys(changes).length > 0
    ? ["good", "Changed"]
    : ["neutral", "Unchanged"];
}

function StateRun({ states }: { states: [string, Mapping][] }): VNode {
  const inOrder = states.sort(([, a], [, b]) => Number(a.__run_num__) - Number(b.__run_num__));
  const withTone = (...tones: Tone[]): VNode[] =>
    inOrder.filter(([, state]) => tones.includes(lookOf(state)[0])).map(stateOf);
  const unchanged = withTone("neutral");
  return (
    <>
      {withTone("bad")}
      {withTone("info", "good")}
      {unchanged.length > 0 && (
        <details>
          <summary>{counted(unchanged.length, "state")} unchanged</summary>
          <div class="stack jobs-more">{unchanged}</div>
        </details>
      )}
    </>
  );
}

function stateOf([key, state]: [string, Mapping]): VNode {
  const [[tone, word], parts] = [lookOf(state), key.split("_|-")];
  const { changes, warnings } = state;
  // As in Salt, a dry run's comment repeats the diff.
  const diff = isMapping(changes) && changes.diff ? `Configuration diff:\n\n${cellText(changes.diff)}` : "";
  const comment = typeof state.comment === "string" ? state.comment.replace(diff, "").trim() : state.comment;
  return (
    <div class="stack jobs-state">
      <p class="row">
        <Status tone={tone}>{word}</Status>
        <strong>{parts[1]}</strong>
        <code class="muted">
          {parts[0]}.{parts.at(-1)}
        </code>
      </p>
      <Comment text={comment} />
      {Boolean(warnings) && <ValueView value={{ warnings: warnings ?? null }} />}
      {isMapping(changes) && <Parts parts={changes} />}
    </div>
  );
}
