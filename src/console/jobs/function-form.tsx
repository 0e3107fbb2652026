// One function's arguments, and the ways to run it.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FormJob, FunctionParameter, ListedFunction } from "../../client/results/functions.ts";
import { links } from "../app/links.ts";
import { useAction } from "../data/action.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Failure, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import type { ChosenTarget } from "../ui/target.tsx";
import { counted } from "../ui/words.ts";
import { ParameterField } from "./parameter-field.tsx";
import { ConfirmRun, startJob } from "./start.tsx";

export const EFFECTS = {
  reads: { tone: "neutral", word: "reads", label: "Only reads" },
  dry_run: { tone: "info", word: "writes", label: "Writes, and has a dry run" },
  writes: { tone: "warn", word: "may write", label: "May write, and has no dry run" },
} as const;

const FIRST_FIELDS = 3;
const PLANNED = /^(state\.(apply|sls|highstate)|net\.load_(config|template))$/;

/** What was typed for the last function, so that it outlasts a change of target and a look at the dry run. */
const draft = signal({ fun: "", texts: new Map<string, string>() });

interface Props {
  signature: ListedFunction;
  target: ChosenTarget;
  /** How many of the devices did not list their functions. */
  silent: number;
}

export function FunctionForm({ signature, target, silent }: Props): VNode {
  const { name: fun, effect, doc, example, differs } = signature;
  const texts = draft.value.fun === fun ? draft.value.texts : new Map<string, string>();
  const parameters = signature.parameters.filter(({ name }) => name !== "test" || effect !== "dry_run");
  const [errors, setErrors] = useState(new Map<string, string>());
  const [timeout, setSeconds] = useState("");
  const [asked, setAsked] = useState<FormJob>();
  const [isOpen, setOpen] = useState(false);
  useEffect(
    () => () => parameters.forEach(({ name, secret }) => secret && draft.value.texts.delete(name)),
    [],
  );

  const whyNot = target.whyNot || (differs && "It is not the same on all of these devices.");
  const starting = useAction(async (mode: FormJob["mode"]) => {
    if (whyNot) return;
    const { ids, metadata } = target;
    const form = {
      ids,
      fun,
      mode,
      metadata,
      ...argumentsOf(parameters, texts),
      ...(timeout && { timeout: Number(timeout) }),
    };
    const found = new Map(Object.entries(await startJob({ ...form, check: mode === "real" })));
    setErrors(found);
    if (found.size > 0) throw new Error(`Nothing was sent. Correct ${[...found.keys()].join(", ")}.`);
    if (mode === "real") setAsked(form);
  });

  const isFirst = (each: FunctionParameter, at: number): boolean =>
    at < FIRST_FIELDS || each.required || each.takes !== "one";
  const others = parameters.filter((each, at) => !isFirst(each, at));
  const givenOthers = others.filter(({ name }) => texts.get(name)).length;
  useEffect(() => void (others.some(({ name }) => errors.has(name)) && setOpen(true)), [errors]);
  const fieldOf = (parameter: FunctionParameter): VNode => (
    <ParameterField
      key={parameter.name}
      parameter={parameter}
      value={texts.get(parameter.name) ?? ""}
      error={errors.get(parameter.name)}
      onInput={(text) => (draft.value = { fun, texts: new Map(texts).set(parameter.name, text) })}
    />
  );
  const devices = target.ids.length > 0 ? ` on ${counted(target.ids.length, "device")}` : "";
  const lacking = target.ids.length - silent - signature.minions;
  const [mode, words] = (
    {
      reads: ["read", `Run${devices}`],
      dry_run: ["dry_run", `Dry run${devices}`],
      writes: ["real", `Run${devices}…`],
    } as const
  )[effect];
  const noDryRun = effect === "writes" && (
    <Note tone="warn">{fun} has no dry run, and is not known to only read.</Note>
  );
  return (
    <Section title={fun} actions={<Status tone={EFFECTS[effect].tone}>{EFFECTS[effect].label}</Status>}>
      <p>
        {doc ||
          "It was not declared with fn(), so it has no documentation, and takes its arguments by position."}
      </p>
      {example && (
        <p class="muted">
          An example, on the command line: <code>{example}</code>
        </p>
      )}
      {differs && (
        <Note tone="bad">
          It is not the same on {differs.join(" and ")}. Run saltutil.sync_all there, or narrow the target.
        </Note>
      )}
      {lacking > 0 && (
        <Note tone="warn">It will fail on {counted(lacking, "device")} that it is not available on.</Note>
      )}
      <Form action={{ run: () => starting.run(mode) }}>
        {parameters.length > 0 && <div class="jobs-fields">{parameters.filter(isFirst).map(fieldOf)}</div>}
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>More options{givenOthers > 0 && <strong> ({givenOthers} given)</strong>}</summary>
          <div class="jobs-fields jobs-more">
            {others.map(fieldOf)}
            <TextField
              label="Seconds to wait"
              type="number"
              value={timeout}
              onInput={setSeconds}
              hint="For a silent device. One that is at work is waited for."
            />
          </div>
        </details>
        <Failure error={starting.error} />
        <div class="row">
          <Button kind="primary" type="submit" isBusy={starting.isRunning} whyNot={whyNot}>
            {words}
          </Button>
          {effect === "dry_run" && (
            <Button whyNot={whyNot} onClick={() => starting.run("real")}>
              Run for real…
            </Button>
          )}
        </div>
      </Form>
      {PLANNED.test(fun) && (
        <p class="muted">
          To change config, <a href={links.newPlan(target.metadata)}>make a plan</a>: it is reviewed first, is
          applied a few devices at a time, and can be reverted.
        </p>
      )}
      {asked && (
        <ConfirmRun form={asked} onClose={() => setAsked(undefined)}>
          {noDryRun}
        </ConfirmRun>
      )}
    </Section>
  );
}

function argumentsOf(parameters: FunctionParameter[], texts: Map<string, string>): Partial<FormJob> {
  const given = (kind: FunctionParameter["takes"]): [string, string][] =>
    parameters.flatMap(({ name, takes }): [string, string][] =>
      takes === kind && texts.get(name) ? [[name, texts.get(name)!]] : [],
    );
  const lines = (kind: FunctionParameter["takes"]): string[] =>
    given(kind).flatMap(([, text]) => text.split("\n").filter((line) => line.trim()));
  return { fields: Object.fromEntries(given("one")), args: lines("positions"), kwargs: lines("keywords") };
}
