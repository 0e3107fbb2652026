// A plan that restores a version. Only the version's number is sent: the proxy gets the real text from the master.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { StoredVersion } from "../../client/results/history.ts";
import { links } from "../app/links.ts";
import { go } from "../app/location.ts";
import { api } from "../data/api.ts";
import { may, userName } from "../data/session.ts";
import { ConfirmButton } from "../ui/confirm.tsx";
import { TextField } from "../ui/form.tsx";
import { fullTime } from "../ui/time.tsx";

type RestoreProps = { id: string; stored: StoredVersion };

/** An open dialog never comes to mean another version, as when a newer one arrives. */
export const Restore = (props: RestoreProps): VNode => (
  <RestoreButton key={props.stored.version} {...props} />
);

function RestoreButton({ id, stored: { version, time, partial, error } }: RestoreProps): VNode {
  const [message, setMessage] = useState(`Restore version ${version}`);
  const [ticket, setTicket] = useState("");
  const create = async (): Promise<void> => {
    const kwarg = { tgt: [id], tgt_type: "list", fun: "net.restore", version, message, ticket };
    // A plan that failed is stored too, and shows why.
    const { value } = await api.runnerOutcome<{ id: string }>("plan.create", { kwarg });
    go(links.plan(value.id));
  };
  return (
    <ConfirmButton
      label={`Restore version ${version}…`}
      whyNotOpen={
        error ??
        (partial && "This is a partial backup, so restoring it would remove what it lacks.") ??
        (!may("plan.create") && `${userName.value} has no rule for the runner plan.create.`)
      }
      title={`Plan to restore ${id} to version ${version}`}
      confirm="Create a plan for 1 device"
      onConfirm={create}
    >
      <p>
        The plan replaces the whole config of <strong>{id}</strong>, secrets included, with the one that was
        read on {fullTime(time)}.
      </p>
      <p class="muted">
        Brine reads the device now, and changes nothing. The plan then opens for review, and is applied from
        there.
      </p>
      <TextField label="Message" value={message} onInput={setMessage} />
      <TextField label="Ticket" value={ticket} onInput={setTicket} />
    </ConfirmButton>
  );
}
