// Running a function: first the target, then the function, then its arguments.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ListedFunction } from "../../client/results/functions.ts";
import { hrefWith, param } from "../app/location.ts";
import { api } from "../data/api.ts";
import { pause } from "../data/live.ts";
import { useQuery } from "../data/query.ts";
import { Button } from "../ui/button.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { TargetField, useTarget } from "../ui/target.tsx";
import { counted } from "../ui/words.ts";
import { EFFECTS, FunctionForm } from "./function-form.tsx";

const TYPING_MS = 300;

export function RunForm(): VNode {
  const fun = param("fun");
  const target = useTarget(fun);
  const { tgt, tgt_type } = target;
  const query = useQuery(
    async (signal) => {
      if (!tgt) return { functions: [], silent: [] };
      await pause(TYPING_MS, signal);
      return api.functions(tgt, { tgt_type, signal });
    },
    [tgt, tgt_type],
  );
  const [search, setSearch] = useState("");
  // The field itself says what is wrong with a target.
  const hasDevices = tgt !== "" && !target.query.error && target.query.data?.matched.length !== 0;
  const again = (
    <Button icon="refresh" onClick={query.reload} isBusy={query.isLoading}>
      Ask again
    </Button>
  );
  return (
    <>
      <div class="card jobs-about">
        <TargetField target={target} />
      </div>
      {!hasDevices ? (
        <Message title="Choose the devices first">
          The functions that you may run on them are then listed here.
        </Message>
      ) : (
        <Loaded query={query} what="the functions">
          {({ functions, silent }) => {
            const chosen = functions.find(({ name }) => name === fun);
            return (
              <>
                {silent.length > 0 && (
                  <Note tone="warn" action={again}>
                    The proxy of {counted(silent.length, "device")} is away, or did not list its functions:{" "}
                    <DeviceList ids={silent} />
                  </Note>
                )}
                <div class="jobs-run">
                  <Section title="Function">
                    <FunctionPicker functions={functions} search={search} onSearch={setSearch} />
                  </Section>
                  {chosen ? (
                    <FunctionForm key={fun} signature={chosen} target={target} silent={silent.length} />
                  ) : (
                    <Message title={fun ? `${fun} cannot be run on this target` : "Choose a function"}>
                      The list has those that these devices have, and that your rules allow on all of them.
                    </Message>
                  )}
                </div>
              </>
            );
          }}
        </Loaded>
      )}
    </>
  );
}

interface PickerProps {
  functions: ListedFunction[];
  search: string;
  onSearch: (text: string) => void;
}

function FunctionPicker({ functions, search, onSearch }: PickerProps): VNode {
  const list = useRef<HTMLDivElement>(null);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const found = [
    ...functions.filter(({ name }) => holds(name)),
    ...functions.filter(({ name, doc }) => !holds(name) && holds(`${name} ${doc}`)),
  ];
  const enterList = (event: KeyboardEvent): void => {
    const first = list.current?.querySelector("a");
    if (!first || event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    first.focus();
    if (event.key === "Enter") first.click();
  };
  const current = found.find(({ name }) => name === param("fun"));
  return (
    <>
      <SearchField label="Search the functions" value={search} onInput={onSearch} onKeyDown={enterList} />
      {found.length === 0 && <p class="muted">None. Try fewer words, or a narrower target.</p>}
      <div ref={list} class="jobs-functions" role="group" aria-label="Functions" onKeyDown={moveByArrows}>
        {found.map((each) => (
          <a
            key={each.name}
            href={hrefWith({ fun: each.name })}
            // One stop for the Tab key; the arrows move within it.
            tabIndex={each === (current ?? found[0]) ? 0 : -1}
            aria-current={each === current || undefined}
            ref={each === current ? bringIntoSight : undefined}
          >
            <code>{each.name}</code> <span class="muted small">{EFFECTS[each.effect].word}</span>
          </a>
        ))}
      </div>
    </>
  );
}

function bringIntoSight(link: HTMLElement | null): void {
  const list = link?.parentElement;
  if (!link || !list) return;
  const top = link.offsetTop - list.scrollTop;
  if (top < 0 || top > list.clientHeight) list.scrollTop = link.offsetTop - list.clientHeight / 2;
}

function moveByArrows(event: KeyboardEvent): void {
  const link = event.target as HTMLElement;
  const next = { ArrowDown: link.nextElementSibling, ArrowUp: link.previousElementSibling }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}
