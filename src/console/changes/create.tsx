// The form for a new plan.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { links } from "../app/links.ts";
import { param, setParams } from "../app/location.ts";
import { mayBeDone, useAction } from "../data/action.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { Checkbox, Choice, Form, TextField } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Failure, Forbidden, Note } from "../ui/states.tsx";
import { TargetField, useTarget } from "../ui/target.tsx";
import { counted } from "../ui/words.ts";
import { EMPTY_DRAFT, linesOf, planKeywords, problemIn, SOURCES, typedFor } from "./draft.ts";
import type { PlanDraft } from "./draft.ts";
import { GUARD_NAMES } from "./states.ts";
import { createAndOpen, lacks } from "./steps.ts";

const LABELS = Object.fromEntries(Object.entries(SOURCES).map(([key, { label }]) => [key, label]));
const FIELDS = {
  text: { label: "Config", rows: 10, hint: "Lines to merge, in the devices' own syntax." },
  template: {
    label: "Template file",
    placeholder: "salt://templates/ntp.jinja",
    hint: "Give its variables under “More arguments”.",
  },
  sls: { label: "SLS names", placeholder: "ntp,snmp", hint: "With commas between them." },
};

export interface DraftForm {
  draft: PlanDraft;
  set: (some: Partial<PlanDraft>) => void;
  bind: (key: Exclude<keyof PlanDraft, "guards">) => { value: string; onInput: (value: string) => void };
}

export function useDraft(first: Partial<PlanDraft> = {}): DraftForm {
  const [draft, setDraft] = useState({ ...EMPTY_DRAFT, ...first });
  const set: DraftForm["set"] = (some) => setDraft((last) => ({ ...last, ...some }));
  return { draft, set, bind: (key) => ({ value: draft[key], onInput: (value) => set({ [key]: value }) }) };
}

/** What every plan has, whatever it is made from. */
export function PlanFields({ form: { draft, set, bind } }: { form: DraftForm }): VNode {
  const { guards } = draft;
  return (
    <>
      <div class="fields">
        <TextField label="Message" hint="What reviewers will see." {...bind("message")} />
        <TextField label="Ticket" {...bind("ticket")} />
      </div>
      <details class="changes-fold">
        <summary>Guards: {guards.map((name) => GUARD_NAMES[name]).join(", ") || "none"}</summary>
        <div class="stack">
          <p class="muted">A device that loses one of these has its change taken back, and the plan stops.</p>
          <div class="row">
            {EMPTY_DRAFT.guards.map((name) => (
              <Checkbox
                label={GUARD_NAMES[name]!}
                isChecked={guards.includes(name)}
                onChange={(isOn) =>
                  set({ guards: isOn ? [...guards, name] : guards.filter((each) => each !== name) })
                }
              />
            ))}
          </div>
          <TextField
            label="May lose"
            isCode
            placeholder="bgp:192.0.2.1, lldp:*"
            hint="What the change is meant to take down."
            {...bind("mayLose")}
          />
          <TextField
            label="Checks"
            isCode
            rows={2}
            placeholder="net.ping 192.0.2.1"
            hint="Compliance files or functions, one to a line."
            {...bind("checks")}
          />
        </div>
      </details>
      <details class="changes-fold">
        <summary>More arguments{draft.more.trim() && `: ${linesOf(draft.more).length}`}</summary>
        <TextField
          label="Arguments"
          isCode
          rows={3}
          hint="One name=value to a line, as on the command line: a template's variables, exclude, pillar or replace."
          error={problemIn(draft.more)}
          {...bind("more")}
        />
      </details>
    </>
  );
}

export function NewPlan(): VNode {
  const source = (Object.hasOwn(SOURCES, param("from")) ? param("from") : "text") as keyof typeof SOURCES;
  const { fun, keyword } = SOURCES[source];
  const [target, form] = [useTarget(fun), useDraft(typedFor.get(param("after")))];
  const { draft } = form;
  const content = source === "text" ? draft.text : draft[source].trim();
  const create = useAction(() => {
    const kwarg = { ...planKeywords(target.ids, draft), fun, ...(keyword && { [keyword]: content }) };
    return createAndOpen("plan.create", { arg: linesOf(draft.more), kwarg }, (id) => typedFor.set(id, draft));
  });
  const whyNot =
    target.whyNot || (keyword && !content.trim() && "Say what to change.") || problemIn(draft.more);
  const isUnknown = mayBeDone(create.error);
  const noRule = lacks("plan.create");
  return (
    <Page title="New plan" parent={{ label: "Changes", href: links.plans() }}>
      {noRule ? (
        <Forbidden what="this form">{noRule}</Forbidden>
      ) : (
        <div class="changes-form">
          <Form action={{ run: () => whyNot || create.run() }}>
            <Section title="Devices">
              <TargetField target={target} />
            </Section>
            <Section title="Change">
              <Choice
                label="Made from"
                value={source}
                options={LABELS}
                onChange={(from) => setParams({ from })}
              />
              {source === "highstate" ? (
                <p class="muted">Each device gets the states that the top file gives it.</p>
              ) : (
                <TextField key={source} isCode {...FIELDS[source]} {...form.bind(source)} />
              )}
              <PlanFields form={form} />
            </Section>
            <Failure error={create.error} />
            {isUnknown && (
              <Note tone="warn" action={<LinkButton href={links.plans()}>See the plans</LinkButton>}>
                The plan may have been created.
              </Note>
            )}
            <div class="row">
              <Button kind="primary" type="submit" isBusy={create.isRunning} whyNot={whyNot}>
                {target.ids.length > 0
                  ? `Create a plan for ${counted(target.ids.length, "device")}`
                  : "Create a plan"}
              </Button>
              <span class="muted" role="status">
                {create.isRunning
                  ? "Making a dry run on each device. It goes on if you leave."
                  : whyNot || "This makes a dry run on each device, and changes nothing."}
              </span>
            </div>
          </Form>
        </div>
      )}
    </Page>
  );
}
