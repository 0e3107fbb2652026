import { ArgumentError, CommandError, DeniedError } from "../../../base/errors.ts";
import type { ParameterValues } from "../../../base/schema/parameters.ts";
import { MASK } from "../../../base/secrets/masker.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { StoredVersion } from "../../../client/results/history.ts";
import { fn } from "../../../runtime/fn.ts";
import { chooseVersion } from "../../services/backups/backups.ts";
import type { Backups } from "../../services/backups/backups.ts";
import type { BackupMirror } from "../../services/backups/mirror.ts";
import type { VersionRange } from "../../services/backups/records.ts";
import { bytesOf, maskedBackup, shownDiff } from "../../services/backups/texts.ts";
import type { BackupVersion } from "../../services/backups/version.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";
import { maskedFormsOfRun } from "../../services/secrets/owners.ts";
import { currentMaskingRules, followUsersPlatforms } from "../../services/secrets/platforms.ts";
import { blame, grouped } from "../history/blame.ts";
import { listChanges, pastTime } from "../history/changes.ts";
import type { ChangesQuery } from "../history/changes.ts";
import { compare } from "../history/compare.ts";
import { devicesOf, limitsOf, maySee, READERS } from "../history/devices.ts";
import { changeLog } from "../history/log.ts";
import { authorFields, iso, rowsOfEach } from "../history/rows.ts";
import { search } from "../history/search.ts";
import { targetIn } from "./plan.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";

const flag = { type: "boolean", default: false } as const;
const SPAN = {
  tgt: { type: "any", default: "*" },
  since: { type: "text", default: "24h" },
  until: "text?",
  tgt_type: TARGET.tgt_type,
} as const;

type Span = { devices: Map<string, VersionRange>; notes: (string | undefined)[]; query: ChangesQuery };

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
  const reveal = (id: string, runner: string): void =>
    run.limits?.user.requireOn(id, runner, "see a backup's secrets", "net.config");
  const spanOf = async ({ tgt, tgt_type, ...span }: ParameterValues<typeof SPAN>): Promise<Span> => {
    const since = pastTime("since", span.since);
    const until = span.until === undefined ? Infinity : pastTime("until", span.until);
    if (since > Math.min(until, Date.now()))
      throw new ArgumentError("'since' must be in the past, and before 'until'");
    const found = await devicesOf(run, services, records, { tgt: targetIn(run.call, tgt), tgt_type });
    return { ...found, query: { since, until, rules: await currentMaskingRules(config()), gone } };
  };
  return {
    list: fn(
      {
        doc: "The versions of a minion's config that net.backup has stored, and who made each. With no id, each minion's newest.",
        params: { id: "text?" },
      },
      async ({ id }) => {
        run.confidential = true;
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
        run.confidential = true;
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
        run.confidential = true;
        if (secrets) reveal(id, "backup.diff");
        const history = await historyOf(id);
        const to = chooseVersion(id, history, asked.new);
        const from = versionBefore(id, history, to, asked.old);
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
        params: SPAN,
      },
      async (span) => {
        const { devices, notes, query } = await spanOf(span);
        const found = await listChanges(records, devices, query);
        return answer(found.rows, [...notes, ...found.notes]);
      },
    ),

    log: fn(
      {
        doc: "The changes in a span of time, newest first and without their diffs. One that was made to many devices is one entry.",
        example: "brine-run backup.log since=7d user=ann",
        params: { ...SPAN, user: "text?", limit: { type: "integer", default: 100, min: 1 } },
      },
      async ({ user, limit, ...span }) => {
        run.confidential = true;
        const { devices, notes, query } = await spanOf(span);
        const log = await changeLog(records, devices, { ...query, user, limit });
        if (log.changes.some(({ diffs }) => diffs.some(({ error }) => error))) run.retcode = 1;
        return { ...log, notes: [...notes.filter((note) => note !== undefined), ...log.notes] };
      },
    ),

    compare: fn(
      {
        doc: "A whole masked config, and the edits that lead to it from another version. With old_id, that is another device's.",
        example: "brine-run backup.compare r2 old_id=r1",
        params: { id: "text", old: "integer?", new: { type: "integer", default: -1 }, old_id: "text?" },
      },
      async ({ id, old_id: oldId = id, ...asked }) => {
        run.confidential = true;
        const history = await historyOf(id);
        const to = chooseVersion(id, history, asked.new);
        const from =
          oldId === id
            ? versionBefore(id, history, to, asked.old)
            : chooseVersion(oldId, await historyOf(oldId), asked.old ?? -1);
        // Whoever can set a secret on one device could otherwise test guesses at the other's.
        const mayCompareSecrets =
          oldId === id ||
          [id, oldId].every((each) => limitsOf(run)?.user.mayRunOn(each, "net.config") ?? true);
        return compare(
          records,
          { minion: oldId, version: from.version },
          { minion: id, version: to.version },
          { rules: await currentMaskingRules(config()), mayCompareSecrets },
        );
      },
    ),

    blame: fn(
      {
        doc: "Each line of a stored config, masked, with the version that brought it and that version's author.",
        example: "brine-run backup.blame r1 --out=table",
        params: { id: "text", version: { type: "integer", default: -1 }, group: flag },
      },
      async ({ id, version, group }) => {
        const history = await historyOf(id);
        const upTo = history.indexOf(chooseVersion(id, history, version));
        await followUsersPlatforms(config());
        const rows = await blame(records, id, history.slice(0, upTo + 1));
        return answer(group ? grouped(rows) : rows);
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
          limit: { type: "integer", default: null, min: 1 },
          marks: flag,
        },
      },
      async ({ tgt, tgt_type, ...query }) => {
        const { devices, notes } = await devicesOf(run, services, records, { tgt, tgt_type });
        const rules = await currentMaskingRules(config());
        const limit = query.limit ?? Infinity;
        const rows = await search(records, devices, { ...query, limit, rules, gone });
        const cut = rows.length > limit ? `More lines match; these are the first ${limit}.` : undefined;
        return answer(rows.slice(0, limit), [cut, ...notes]);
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

/** The one that is asked for, or else the one before `to`. */
function versionBefore(
  id: string,
  history: BackupVersion[],
  to: BackupVersion,
  asked?: number,
): BackupVersion {
  const from = asked === undefined ? history[history.indexOf(to) - 1] : chooseVersion(id, history, asked);
  if (!from) throw new CommandError(`${id} has no version before ${to.version} to compare it with`);
  return from;
}

function describe(entry: BackupVersion): StoredVersion {
  const { version, time, checked, lines, partial, summary, fault } = entry;
  const error = fault && { error: `version ${version} cannot be read: ${fault}` };
  return {
    version,
    time: iso(time),
    checked: iso(checked),
    lines,
    ...(entry.author && authorFields(entry)),
    ...(summary && { added: summary.added, removed: summary.removed }),
    ...(partial && { partial }),
    ...error,
  };
}
