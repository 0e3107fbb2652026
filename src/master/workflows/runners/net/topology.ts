// The runner net.topology.
import { readFile, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { ArgumentError, codeOf, CommandError, DeniedError, messageOf } from "../../../../base/errors.ts";
import { compileGlob } from "../../../../base/glob.ts";
import { listSome } from "../../../../base/list-some.ts";
import { groupBy } from "../../../../base/maps.ts";
import { mapping } from "../../../../base/values/value.ts";
import type { CheckedRow, LinkRow, Topology, TopologyDetails } from "../../../../client/results/topology.ts";
import { parseSaltUrl, readWhole } from "../../../../protocol/file-source.ts";
import { fn } from "../../../../runtime/fn.ts";
import type { MasterConfig } from "../../../../settings/master.ts";
import { servedFilesOf } from "../../../services/git/gitfs.ts";
import { TARGET } from "../runner.ts";
import type { Run, Runner } from "../runner.ts";
import { readCabling } from "./cabling-file.ts";
import type { PlannedCable } from "./cabling-file.ts";
import { checkCabling } from "./cabling.ts";
import { DIAGRAMS, graphOf } from "./diagram.ts";
import { deviceGroups } from "./groups.ts";
import { lastKnown } from "./last-known.ts";
import { linkRow, survey } from "./survey.ts";
import type { NetServices } from "./survey.ts";

const MAX_CABLING_BYTES = 16 * 2 ** 20;
/** Twice the usual mine_interval. */
const USUAL_MAX_AGE = 7200;

export const topologyRunner: Runner<NetServices> = (run, services) => ({
  topology: fn(
    {
      doc: `The links between devices, each once, from LLDP and CDP. It asks the devices, or with mine=True reads the mine,
where data older than max_age seconds counts as none. format=dot or mermaid draws them. cabling is a CSV, xlsx or YAML
file to check them against, and ignore has globs for the neighbours that need not be in it. It fails if a device could not
be read, or a link is not as the file says. The master's cabling_file and cabling_ignore are their defaults. details=True adds
what a map needs: each device with the time of its data and its value of the grain or pillar field group_by, and the last known links.`,
      example: "brine-run net.topology cabling=salt://cabling.csv",
      params: {
        ...TARGET,
        format: { type: "text", default: null, choices: ["dot", "mermaid"] },
        cabling: "text?",
        ignore: "names?",
        mine: { type: "boolean", default: false },
        max_age: { type: "number", default: null, min: 0 },
        details: { type: "boolean", default: false },
        group_by: "text?",
      },
    },
    async ({ format, cabling, ignore, mine, max_age, details, group_by, ...target }) => {
      if (group_by !== undefined && !details) throw new ArgumentError("group_by needs details=True");
      if (format && details) throw new ArgumentError("give format or details=True, not both");
      if (max_age !== undefined && !mine) throw new ArgumentError("max_age needs mine=True");
      const config = services.config();
      const file = cabling ?? config.cabling_file;
      let error: string | null = null;
      // A map is of use without the check.
      const noteFault = (fault: unknown): undefined => {
        if (!details) throw fault;
        error = messageOf(fault);
      };
      const cables = file ? await cablesIn(file, run, config).catch(noteFault) : undefined;
      const found = await survey(run, services, target, mine ? (max_age ?? USUAL_MAX_AGE) : undefined);
      const globs = (ignore ?? config.cabling_ignore).map((glob) => compileGlob(glob.toLowerCase()));
      const isIgnored = (name: string): boolean => globs.some((matches) => matches(name.toLowerCase()));
      const isShown = (row: LinkRow): boolean => !isIgnored(row.neighbor) && !isIgnored(row.device);
      let checked: CheckedRow[] | undefined;
      try {
        checked = cables && checkCabling(cables, found, target.tgt === "*", isIgnored);
      } catch (fault) {
        noteFault(fault);
      }
      // To a user with only some devices, the others' cables would be a list of what cannot be checked.
      if (details && run.limits?.isLimitedOnMinions)
        checked = checked?.filter((row) => found.asked.has(row.device) || found.asked.has(row.neighbor));
      const links = checked ?? found.links.map((link) => linkRow(link, found)).filter(isShown);

      const counts = [...groupBy(checked ?? [], ({ status }) => status)];
      if (error || found.unknown.size > 0 || counts.some(([status]) => status !== "ok")) run.retcode = 1;
      run.notice = [
        error && `The cabling was not checked: ${String(error)}.`,
        counts.length > 0 &&
          `Cabling: ${counts.map(([status, rows]) => `${rows.length} ${status}`).join(", ")}.`,
        links.length === 0 && "No link was found.",
        found.unknown.size > 0 &&
          `The neighbours of these are not known: ${listSome([...found.unknown.keys()])}.`,
      ]
        .filter(Boolean)
        .join(" ");
      // It may be megabytes.
      [run.outputter, run.confidential] = [format ? "txt" : "table", true];
      if (format) return DIAGRAMS[format as keyof typeof DIAGRAMS](graphOf(links, found));
      const unknown = mapping(found.unknown) as Topology["unknown"];
      if (!details)
        return { links: checked?.map(({ found: _, ...row }) => row) ?? links, unknown } satisfies Topology;

      const old = await lastKnown(run, services, found, [
        ...links,
        ...(checked ?? []).flatMap((row) => row.found ?? []),
      ]);
      const { field, groups, fields } = deviceGroups(run, services, found.devices, group_by);
      const devices = found.devices.map((id) => {
        const time = old.times.get(id) ?? found.times.get(id);
        return { id, time: time ? new Date(time).toISOString() : null, group: groups.get(id) ?? null };
      });
      return {
        links,
        unknown,
        devices,
        last_known: old.links.filter(isShown),
        cabling: file ? { file, error } : null,
        group_by: field,
        fields,
      } satisfies TopologyDetails;
    },
  ),
});

async function cablesIn(name: string, { limits }: Run, config: MasterConfig): Promise<PlannedCable[]> {
  if (name.startsWith("salt://")) {
    const { env, path } = parseSaltUrl(name, "base");
    const bytes = await readWhole(servedFilesOf(config), env, path, MAX_CABLING_BYTES);
    if (!bytes) throw new CommandError(`there is no file ${name}`);
    return readCabling(Buffer.from(bytes), `salt://${path}`);
  }
  if (limits?.user.namedPath(name))
    throw new DeniedError(`${limits.user.user} may not name a path on the master; give a salt:// URL`);
  if (!isAbsolute(name)) throw new ArgumentError("'cabling' must be a salt:// URL or an absolute path");
  const unreadable = (error: unknown): never => {
    throw new CommandError(
      codeOf(error) === "ENOENT" ? `there is no file ${name}` : `${name} cannot be read: ${messageOf(error)}`,
    );
  };
  const stats = await stat(name).catch(unreadable);
  if (!stats.isFile() || stats.size > MAX_CABLING_BYTES)
    throw new CommandError(`${name} must be a file of at most ${MAX_CABLING_BYTES / 2 ** 20} MiB`);
  return readCabling(await readFile(name).catch(unreadable), name);
}
