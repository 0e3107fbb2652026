// Starting a job from the form, and the question that comes before a real run.
import type { ComponentChildren, VNode } from "preact";
import type { FormJob } from "../../client/results/functions.ts";
import { links } from "../app/links.ts";
import { go } from "../app/location.ts";
import { api } from "../data/api.ts";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { counted } from "../ui/words.ts";

/** The forms of this tab's dry runs, by job id. Only memory holds them: the stored arguments are masked. */
export const dryRuns = new Map<string, FormJob>();

/** Goes to the job's page, or gives what is wrong with the fields. */
export async function startJob(form: FormJob): Promise<Record<string, string>> {
  const { jid, errors } = await api.startForm(form);
  if (!jid) return errors;
  if (form.mode === "dry_run") dryRuns.set(jid, form);
  go(links.job(jid));
  return {};
}

interface ConfirmRunProps {
  form: FormJob;
  /** The job id of the dry run that it follows. That is offered only once. */
  dryRun?: string;
  onClose: () => void;
  children?: ComponentChildren;
}

export function ConfirmRun({ form, dryRun = "", onClose, children }: ConfirmRunProps): VNode {
  const devices = counted(form.ids.length, "device");
  const start = async (): Promise<void> => {
    const errors = Object.values(await startJob(form));
    if (errors.length > 0) throw new Error(errors.join(". "));
    dryRuns.delete(dryRun);
  };
  return (
    <ConfirmDialog
      title={`Run ${form.fun} for real?`}
      confirm={`Run on ${devices}`}
      isDangerous
      onConfirm={start}
      onClose={onClose}
    >
      <p>
        It goes at once to {devices}, and may change them: <DeviceList ids={form.ids} />
      </p>
      {children}
    </ConfirmDialog>
  );
}
