import { ArgumentError, CommandError, DeniedError } from "../../../base/errors.ts";
import { MASK } from "../../../base/secrets/masker.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { fn } from "../../../runtime/fn.ts";
import { chooseVersion } from "../../services/backups/backups.ts";
import type { Backups } from "../../services/backups/backups.ts";
import type { BackupMirror } from "../../services/backups/mirror.ts";
import { bytesOf, maskedBackup, shownDiff } from "../../services/backups/texts.ts";
import type { BackupVersion } from "../../services/backups/version.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import { maskedFormsOfRun } from "../../services/secrets/owners.ts";
import { currentMaskingRules, followUsersPlatforms } from "../../services/secrets/platforms.ts";
import { blame } from "../history/blame.ts";
import { listChanges, pastTime } from "../history/changes.ts";
import { devicesOf, limitsOf, maySee, READERS } from "../history/devices.ts";
import { authorFields, iso, rowsOfEach } from "../history/rows.ts";
import { search } from "../history/search.ts";
import { targetIn } from "./plan.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";

const flag = { type: "boolean", default: false } as const;

export const backup: Runner<JobServices & { backups: Backups; backupMirror: BackupMirror }> = (
  run,
  services,
) => {
  const { backups, backupMirror, config } = services;
  const { records } = backups;
  const { gone } = run;
  const historyOf = async (id: string): Promise<BackupVersion[]> => {
    if (maySee(run, id)) return backups.historyOf(id, (other) => maySee(run, other));
    throw new DeniedError(
      `${run.user} may not see the history of ${id}: that needs a rule for ${READERS.join(" or ")} on it in external_auth`,
    );
  };
  /** The event that ends the run would show the rows to users with other rights, and may be megabytes. */
  const answer = (rows: Mapping[], notes: (string | undefined)[] = []): Mapping[] => {
    run.confidential = true;
    run.notice = notes.filter(Boolean).join("\n");
    if (rows.some((row) => "error" in row)) run.retcode = 1;
    return rows;
  };
  const reveal = (id: string, runner: string): void => {
    run.limits?.user.requireOn(id, runner, "see a backup's secrets", "net.config");
    run.confidential = true;
  };
  return {
    list: fn(
      {
        doc: "The versions of a minion's config that net.backup has stored, and who made each. With no id, each minion's newest.",
        params: { id: "text?" },
      },
      async ({ id }) => {
        if (id !== undefined) return (await historyOf(id)).map(describe);
        const seen = new Map([...(await records.ranges())].filter(([each]) => maySee(run, each)));
        const newest = await rowsOfEach(seen, gone, async (each, range) => {
          const version = await records.version(each, range.newest);
          return version ? [[each, describe(version)] as [string, Mapping]] : [];
        });
        return mapping(newest);
      },
    ),

    show: fn(
      {
        doc:
          "A stored config, by its version's number or from the end (-1 is the newest). Secrets are masked unless secrets=True. " +
          "With that, base64=True gives the device's own bytes.",
        example: "brine-run backup.show r1 version=-2",
        params: {
          id: "text",
          version: { type: "integer", default: -1 },
          secrets: flag,
          base64: flag,
        },
      },
      async ({ id, version, secrets, base64 }) => {
        if (base64 && !secrets) throw new CommandError("base64=True masks nothing, so it needs secrets=True");
        if (secrets) reveal(id, "backup.show");
        const stored = await records.text(id, chooseVersion(id, await historyOf(id), version).version);
        if (base64) return revealed(bytesOf(stored).toString("base64"), MASK);
        await followUsersPlatforms(config());
        const masked = maskedBackup(id, stored).join("\n");
        return secrets ? revealed(stored.text, masked) : masked;
      },
    ),

    diff: fn(
      {
        doc: "What changed between two versions; by default, the last change. Secrets are masked unless secrets=True.",
        example: "brine-run backup.diff r1 3 7",
        params: { id: "text", old: "integer?", new: { type: "integer", default: -1 }, secrets: flag },
      },
      async ({ id, secrets, ...asked }) => {
        if (secrets) reveal(id, "backup.diff");
        const history = await historyOf(id);
        const to = chooseVersion(id, history, asked.new);
        const from =
          asked.old === undefined ? history[history.indexOf(to) - 1] : chooseVersion(id, history, asked.old);
        if (!from) throw new CommandError(`${id} has no version before ${to.version} to compare it with`);
        const [before, after] = [await records.text(id, from.version), await records.text(id, to.version)];
        await followUsersPlatforms(config());
        const label = ({ version, time }: BackupVersion): string => `${id} version ${version}, ${iso(time)}`;
        const diff = async (withSecrets: boolean): Promise<string> => {
          const hunks = (await shownDiff(id, [before, after], withSecrets))?.diff;
          if (hunks !== undefined) return hunks && `--- ${label(from)}\n+++ ${label(to)}\n${hunks}`;
          throw new CommandError("the versions are too unlike to compare quickly; use backup.show on each");
        };
        return secrets ? revealed(await diff(true), await diff(false)) : diff(false);
      },
    ),

    changes: fn(
      {
        doc: "Every change to the target's configs in a span of time, oldest first, with its author and its masked diff.",
        example: "brine-run backup.changes 'edge*' since=12h",
        params: {
          tgt: { type: "any", default: "*" },
          since: { type: "text", default: "24h" },
          until: "text?",
          tgt_type: TARGET.tgt_type,
        },
      },
      async ({ tgt, tgt_type, ...span }) => {
        const since = pastTime("since", span.since);
        const until = span.until === undefined ? Infinity : pastTime("until", span.until);
        if (since > Math.min(until, Date.now()))
          throw new ArgumentError("'since' must be in the past, and before 'until'");
        const asked = { tgt: targetIn(run.call, tgt), tgt_type };
        const { devices, notes } = await devicesOf(run, services, records, asked);
        const rules = await currentMaskingRules(config());
        const found = await listChanges(records, devices, { since, until, rules, gone });
        return answer(found.rows, [...notes, ...found.notes]);
      },
    ),

    blame: fn(
      {
        doc: "Each line of a stored config, masked, with the version that brought it and that version's author.",
        example: "brine-run backup.blame r1 --out=table",
        params: { id: "text", version: { type: "integer", default: -1 } },
      },
      async ({ id, version }) => {
        const history = await historyOf(id);
        const upTo = history.indexOf(chooseVersion(id, history, version));
        await followUsersPlatforms(config());
        return answer(await blame(records, id, history.slice(0, upTo + 1)));
      },
    ),

    search: fn(
      {
        doc: "The lines that hold a text, in the newest config of each of the target's devices. It searches the masked configs.",
        example: "brine-run backup.search 'ntp server' 'edge*'",
        params: {
          pattern: "text",
          tgt: TARGET.tgt,
          tgt_type: TARGET.tgt_type,
          regex: flag,
          ignorecase: flag,
        },
      },
      async ({ tgt, tgt_type, ...query }) => {
        const { devices, notes } = await devicesOf(run, services, records, { tgt, tgt_type });
        const rules = await currentMaskingRules(config());
        return answer(await search(records, devices, { ...query, rules, gone }), notes);
      },
    ),

    mirror: fn(
      {
        doc: "Brings the git mirror up to date now, and says whether it has been pushed. The master also does that by itself.",
      },
      async () => {
        const settings = config().backup_mirror;
        if (!settings) throw new CommandError("there is no mirror; set backup_mirror in the master's config");
        const outcome = await backupMirror.update(settings);
        run.retcode = outcome.comment === "" ? 0 : 1;
        // The reason may name any device.
        if (run.retcode && limitsOf(run)) outcome.comment = "the mirror is behind; the master's log says why";
        return { ...outcome };
      },
    ),
  };
};

/** Gives `text`. Wherever the run's result is masked, `masked` stands in its place. */
function revealed(text: string, masked: string): string {
  maskedFormsOfRun()?.note(text, masked);
  return text;
}

function describe(entry: BackupVersion): Mapping {
  const { version, time, checked, lines, fault } = entry;
  const error = fault && { error: `version ${version} cannot be read: ${fault}` };
  return {
    version,
    time: iso(time),
    checked: iso(checked),
    lines,
    ...(entry.author && authorFields(entry)),
    ...error,
  };
}
