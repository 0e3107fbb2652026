// Keys that wait to be accepted, and the dialog in which they are reviewed.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { listSome } from "../../base/list-some.ts";
import { sortedNaturally } from "../../base/values/key-order.ts";
import { api } from "../data/api.ts";
import { useQuery } from "../data/query.ts";
import type { Query } from "../data/query.ts";
import { may, userName } from "../data/session.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { Checkbox, Choice } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { counted, labelOf } from "../ui/words.ts";

const AT_ONCE = 100;

export function useWaitingKeys(): Query<string[]> {
  return useQuery(
    async (signal) => {
      // The whole list holds every accepted id too.
      const fun = may("key.list") ? "key.list" : "key.list_all";
      const listing = await api.wheel<{ minions_pre: string[] }>(fun, {
        arg: fun === "key.list" ? ["pre"] : [],
        signal,
      });
      return sortedNaturally(listing.minions_pre);
    },
    [],
    {
      refreshOn: ({ tag, data }) => tag === "salt/key" || (tag === "salt/auth" && data.act === "pend"),
      // Only whoever has that rule hears of keys.
      every: may("key.list") && !may("key.list_all") ? 60 : undefined,
    },
  );
}

/** It keeps the ids that it opened with, so that no key comes in under the user's hand. */
export function KeyReview(props: { ids: string[]; onClose: () => void }): VNode {
  const [ids] = useState(props.ids.slice(0, AT_ONCE));
  const [action, setAction] = useState("accept");
  /** Each with the fingerprint that was shown when it was ticked. */
  const [ticked, setTicked] = useState<ReadonlyMap<string, string>>(new Map());
  const shown = useQuery(async (signal) => {
    const match = ids.map((id) => id.replace(/[*?[]/g, "[$&]"));
    const found = await api.wheel<{ minions_pre?: Record<string, string> }>("key.finger", {
      kwarg: { match },
      signal,
    });
    return new Map(Object.entries(found.minions_pre ?? {}));
  }, []);
  const chosen = [...(shown.data ?? [])].filter(([id, print]) => ticked.get(id) === print);
  const fun = `key.${action}_dict`;
  const send = async (): Promise<void> => {
    const kwarg = {
      match: { minions_pre: chosen.map(([id]) => id) },
      fingerprints: Object.fromEntries(chosen),
    };
    const done = Object.values(await api.wheel<Record<string, string[]>>(fun, { kwarg })).flat();
    if (done.length > 0) toast(`${labelOf(action)}ed ${counted(done.length, "key")}.`);
    const left = kwarg.match.minions_pre.filter((id) => !done.includes(id));
    if (left.length === 0) return;
    shown.reload();
    throw new Error(
      `Left alone, since the key that was shown no longer waits: ${listSome(left)}. Look again.`,
    );
  };
  return (
    <ConfirmDialog
      title="Waiting keys"
      confirm={`${labelOf(action)} ${chosen.length > 0 ? counted(chosen.length, "key") : "the ticked keys"}`}
      isDangerous={action === "reject"}
      whyNot={
        may(fun) ? chosen.length === 0 && "Tick a key first." : `${userName.value} has no rule for ${fun}.`
      }
      onConfirm={send}
      onClose={props.onClose}
    >
      <p>
        An accepted proxy gets its device's pillar, with its passwords. Compare each fingerprint with the one
        that the proxy has logged.
        {props.ids.length > AT_ONCE && ` These are the first ${AT_ONCE}.`}
      </p>
      <Choice
        label="What to do"
        value={action}
        options={{ accept: "Accept", reject: "Reject" }}
        onChange={setAction}
      />
      <Loaded query={shown} what="the fingerprints">
        {(prints) => (
          <div class="fleet-keys stack">
            {[...prints].map(([id, print]) => (
              <Checkbox
                key={id}
                label={id}
                hint={<code>{print}</code>}
                isChecked={ticked.get(id) === print}
                onChange={(isOn) => setTicked(new Map(ticked).set(id, isOn ? print : ""))}
              />
            ))}
            {prints.size === 0 && <p class="muted">None of them waits any more.</p>}
            {prints.size > 1 && (
              <div class="row">
                <Button onClick={() => setTicked(prints)}>Tick all</Button>
              </div>
            )}
          </div>
        )}
      </Loaded>
    </ConfirmDialog>
  );
}
