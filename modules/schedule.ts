import { __opts__, CommandError, currentMinion, equal, fn, mapping, setNotice, toYaml } from "brine/internal";
import type { Declared, ReconciledEntry, Mapping, Value } from "brine/internal";
import { EDIT_PARAMS, edited, editFn, editOptions, jobSettings, newJob, switchEntry } from "./_edits.ts";
import type { Edited } from "./_edits.ts";

const named = { name: "text", ...EDIT_PARAMS } as const;
const edit: typeof editFn = (declaration, work) => editFn(declaration, work, { changes: {} });
const table = (): ReturnType<typeof currentMinion>["schedule"] => currentMinion().schedule;

const WHERE: Record<string, string[]> = {
  opts: ["built-in", "config", "runtime"],
  pillar: ["pillar"],
  config: ["config"],
  runtime: ["runtime"],
};

function existing(name: string): ReconciledEntry {
  const entry = table().entry(name);
  if (!entry) throw new CommandError(`Job ${name} does not exist.`);
  return entry;
}

/** A sentence, if the job is on and all its times are past. */
function expiryNotice(entry: ReconciledEntry | undefined): string | undefined {
  const { name, settings = {}, status } = entry ?? {};
  const isOn = settings.enabled !== false && table().shared().enabled !== false;
  const hasExpired = isOn && status?.next_run === null && !settings.run_on_start;
  return hasExpired ? `Job ${name} has no time left at which to run.` : undefined;
}

export const list = fn(
  {
    doc: "The jobs that really run. `where` picks the layer that defines them; show_all adds the built-in ones; `user` picks those of a limited API user.",
    example: "brine r1 schedule.list where=pillar",
    params: {
      show_all: { type: "boolean", default: false },
      show_disabled: { type: "boolean", default: true },
      where: { type: "text", default: null, choices: Object.keys(WHERE) },
      return_yaml: { type: "boolean", default: true },
      user: "text?",
    },
  },
  async ({ show_all, show_disabled, where, return_yaml, user }) => {
    const isShown = ({ name, status, settings, definedIn, user: editor }: ReconciledEntry): boolean =>
      status !== undefined &&
      (user === undefined || editor === user) &&
      (show_all || !name.startsWith("__")) &&
      (show_disabled || settings.enabled !== false) &&
      (where === undefined || WHERE[where]?.includes(definedIn) === true);
    const shown = table().entries().filter(isShown);
    const jobs = shown.map(({ name, settings, saved }): [string, Value] => [
      name,
      { enabled: true, name, ...settings, ...(return_yaml && { saved }) },
    ]);
    const schedule = mapping([...Object.entries(table().shared()), ...jobs]);
    const notes = [...table().problems(), ...shown.flatMap((entry) => expiryNotice(entry) ?? [])];
    if (notes.length > 0) setNotice(notes.join(" "));
    return return_yaml ? toYaml({ schedule }) : schedule;
  },
);

export const explain = fn(
  {
    doc: "Which layer gave each of a job's settings, what they shadow, its last result and its next run. With no name, that for every job, malformed ones too.",
    example: "brine r1 schedule.explain backup",
    params: { name: "text?" },
  },
  ({ name }) => {
    if (name !== undefined) return explained(existing(name));
    const withUtc = (entry: ReconciledEntry): [string, Value] => {
      const next = entry.status?.next_run;
      const utc = typeof next === "string" && { next_run_utc: new Date(next).toISOString() };
      return [entry.name, { ...explained(entry), ...utc }];
    };
    return { shared: table().shared(), jobs: mapping(table().entries().map(withUtc)) };
  },
);

function explained(entry: ReconciledEntry): Mapping {
  const { settings, origins, shadowed, definedIn, edited, saved, problem, status } = entry;
  return {
    defined_in: definedIn,
    settings: mapping(
      Object.entries(settings).map(([key, value]) => [key, { value, layer: origins[key] ?? null }]),
    ),
    shadowed,
    ...(edited && { saved }),
    ...(table().shared().enabled === false && { schedule_enabled: false }),
    ...(problem === undefined ? status : { problem }),
  };
}

export const is_enabled = fn(
  {
    doc: "With a name, that job's settings, or {}. Without, whether the schedule is on.",
    params: { name: "text?" },
  },
  ({ name }) => {
    if (name === undefined) return table().shared().enabled !== false;
    const entry = table().entry(name);
    return entry?.status ? { enabled: true, name, ...entry.settings } : {};
  },
);

export const add = edit(
  {
    doc: "Adds a job. Keywords are its settings, with job_args and job_kwargs for the function's arguments.",
    example: "brine r1 schedule.add poll function=net.facts minutes=5",
    params: { ...named, settings: "**" },
  },
  async ({ name, settings, ...args }) => {
    if (table().entry(name)) throw new CommandError(`Job ${name} already exists in schedule.`);
    await table().define(name, newJob(settings), editOptions(args));
    const fault = expiryNotice(table().entry(name));
    if (fault) {
      await table().revert([name], editOptions(args));
      throw new CommandError(`${fault} It was not added; give a time that is still to come.`);
    }
    const changes = { [name]: "added" };
    return edited(`Added job: ${name} to schedule.`, `Job: ${name} would be added to schedule.`, changes);
  },
);

export const modify = edit(
  {
    doc: "Changes the settings that are given, and keeps the others. None removes one.",
    example: "brine r1 schedule.modify poll minutes=10",
    params: { ...named, settings: "**" },
  },
  async ({ name, settings, ...args }) => {
    const current = table().entry(name)?.settings;
    if (!current) throw new CommandError(`Job ${name} does not exist in schedule.`);
    const { function: fun, ...others } = jobSettings(settings);
    // Naming the function that it has must not take its arguments away.
    const given = fun === undefined || fun === current.function ? others : { function: fun, ...others };
    const change = await table().amend(name, given, editOptions(args));
    const note = expiryNotice(table().entry(name));
    if (note) setNotice(note);
    if (equal(change.old, change.new))
      return { result: true, comment: `Job ${name} in correct state`, changes: {} };
    return edited(`Modified job: ${name} in schedule.`, `Job: ${name} would be modified in schedule.`, {
      [name]: change as Mapping,
    });
  },
);

const cannotDelete = ({ name, definedIn }: ReconciledEntry): string =>
  `Job ${name} is ${definedIn === "built-in" ? "built in" : `defined in ${definedIn}`}, so it stays: change it there, or use schedule.disable_job.`;

const remove = edit({ doc: "Removes a job that schedule.add made.", params: named }, async (args) => {
  const { name } = args;
  if (existing(name).definedIn !== "runtime") throw new CommandError(cannotDelete(existing(name)));
  await table().revert([name], editOptions(args));
  const underlying = table().entry(name);
  const note = underlying ? ` The one in ${underlying.definedIn} runs in its place.` : "";
  return edited(`Deleted Job ${name} from schedule.${note}`, `Job: ${name} would be deleted from schedule.`, {
    [name]: "removed",
  });
});
export { remove as delete };

export const revert = edit(
  {
    doc: "Takes back the runtime edits of a job, so that it is as pillar or the config says.",
    params: named,
  },
  async ({ name, ...args }) => {
    const changes = existing(name).edited ? { [name]: "reverted" } : {};
    await table().revert([name], editOptions(args));
    return edited(`Job ${name} has no runtime edits.`, `Job: ${name} would lose its runtime edits.`, changes);
  },
);

export const purge = fn(
  {
    doc: "Removes every job that schedule.add made. It fails if pillar or the config defines others, which stay.",
    params: EDIT_PARAMS,
  },
  async (args) => {
    const schedule = table();
    const names = schedule.entries().flatMap(({ name, definedIn }) => (definedIn === "runtime" ? name : []));
    await schedule.revert(names, editOptions(args));
    const left = schedule.entries().filter(({ definedIn }) => !["runtime", "built-in"].includes(definedIn));
    const describe = (name: string): string =>
      __opts__.test ? `Job: ${name} would be deleted from schedule.` : `Deleted job: ${name} from schedule.`;
    return {
      result: left.length === 0,
      comment: [...names.map(describe), ...left.map(cannotDelete)],
      changes: mapping(names.map((name) => [name, "removed"])),
    };
  },
);

function jobSwitch(enabled: boolean): Declared<Edited> {
  const [verb, state] = enabled ? ["Enable", "enabled"] : ["Disable", "disabled"];
  return edit({ doc: `${verb}s one job.`, params: named }, async ({ name, ...args }) => {
    const entry = existing(name);
    await switchEntry(table(), entry, enabled, editOptions(args));
    const changes = (entry.settings.enabled ?? true) === enabled ? {} : { [name]: state };
    return edited(
      `${verb}d Job ${name} in schedule.`,
      `Job: ${name} would be ${state} in schedule.`,
      changes,
    );
  });
}

function scheduleSwitch(enabled: boolean): Declared<Edited> {
  const [verb, state] = enabled ? ["Enable", "enabled"] : ["Disable", "disabled"];
  return edit({ doc: `${verb}s the whole schedule.`, params: EDIT_PARAMS }, async (args) => {
    await table().setEnabled(enabled, editOptions(args));
    return edited(`${verb}d schedule on minion.`, `Schedule would be ${state}.`, { schedule: state });
  });
}

export const enable_job = jobSwitch(true);
export const disable_job = jobSwitch(false);
export const enable = scheduleSwitch(true);
export const disable = scheduleSwitch(false);

export const run_job = fn(
  {
    doc: "Starts a job now, outside its schedule, and gives its job id. A disabled one needs force=True.",
    params: { name: "text", force: { type: "boolean", default: false } },
  },
  ({ name, force }) => {
    const entry = table().entry(name);
    const no = (comment: string): Mapping => ({ result: false, comment });
    if (!entry?.status)
      return no(entry ? `Job ${name} cannot run: ${entry.problem}` : `Job ${name} does not exist.`);
    if (entry.settings.enabled === false && !force) return no(`Job ${name} is disabled.`);
    if (__opts__.test) return { result: true, comment: `Job ${name} would be started.` };
    const jid = currentMinion().runScheduled(name);
    if (jid === undefined) return no(`Job ${name} was not started: 'maxrunning' runs have not finished.`);
    return { result: true, comment: `Scheduling Job ${name} on minion.`, jid };
  },
);

export const save = fn(
  { doc: "Stores the runtime edits that were made with persist=False.", params: { test: EDIT_PARAMS.test } },
  async () => {
    if (!__opts__.test) await table().save();
    return edited("Schedule (non-pillar items) saved.", "Schedule would be saved.");
  },
);

export const reload = fn(
  { doc: "Refreshes pillar and the config, and drops the runtime edits that are not stored." },
  async () => {
    await currentMinion().refreshPillar();
    await table().reload();
    const problems = table().problems();
    return { result: problems.length === 0, comment: ["Reloaded schedule on minion.", ...problems] };
  },
);

export const show_next_fire_time = fn(
  { doc: "When a job runs next, in the proxy's time zone.", params: { name: "text" } },
  ({ name }) => {
    const entry = table().entry(name);
    if (!entry) return { result: false, comment: `Job ${name} does not exist.` };
    const next = entry.status?.next_run;
    return next
      ? { result: true, next_fire_time: next }
      : { result: true, comment: "next fire time not available." };
  },
);
