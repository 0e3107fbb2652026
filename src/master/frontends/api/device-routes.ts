// The routes for devices: what the master knows of them, and readings taken from one. All that they give is masked.
import type { FastifyInstance, FastifyReply } from "fastify";
import { CommandError } from "../../../base/errors.ts";
import { listOf } from "../../../base/schema/index.ts";
import { maskSecrets, maskValue } from "../../../base/secrets/masker.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import type { DeviceDetails, DevicePillar, DeviceReading } from "../../../client/results/device.ts";
import { maskResult } from "../../../link/job-secrets.ts";
import { cellText } from "../../../tables/table.ts";
import { READABLE, Readings } from "../../services/jobs/readings.ts";
import { timeOf } from "../../workflows/runners/devices.ts";
import { MinionNames } from "../../workflows/runners/net/names.ts";
import { checkEnabled } from "./clients.ts";
import type { ApiServices, RequestContext } from "./context.ts";
import { listDevices, TELL_GRAINS, TELL_STATE } from "./devices.ts";
import { respond } from "./formats.ts";
import { forbidden, HttpError } from "./http-error.ts";
import { operation, shape } from "./openapi.ts";
import type { WithQuery } from "./openapi.ts";

type Named = { Params: { id: string; fun: string } };

const ANSWER = shape({ return: listOf("mapping") });
/** A browser has few connections to spare. */
const WAIT_SECONDS = 5;
const UNSUPPORTED = /^\S+ is not (supported on|available)\b/;

export function addDeviceRoutes(
  app: FastifyInstance,
  master: ApiServices,
  contextOf: (reply: FastifyReply) => Promise<RequestContext>,
): void {
  const listing = shape({
    devices: listOf("mapping"),
    grain_names: listOf("text"),
    controls_away: listOf("text"),
  });
  const devices = operation(
    "listDevices",
    "The user's devices and their states. No device is asked.",
    shape({ return: listOf(listing) }),
    {
      query: {
        id: { type: "text", default: null, doc: "Only this device. It may be given several times." },
        grain: { type: "text", default: null, doc: "A grain to add. It may be given several times." },
      },
    },
  );
  app.get<WithQuery>("/devices", devices, async ({ query: { id = [], grain = [] } }, reply) => {
    const { access } = await contextOf(reply);
    return respond(reply, {
      return: [await listDevices(master, access, { ids: [id].flat(), grains: [grain].flat() })],
    });
  });

  const readings = new Readings(master.jobs.waits);
  const route = (
    path: string,
    [name, summary]: [string, string],
    answer: (context: RequestContext, id: string, fun: string) => unknown,
  ): unknown =>
    app.get<Named>(`/devices/:id${path}`, operation(name, summary, ANSWER), async ({ params }, reply) => {
      const [context, { id, fun }] = [await contextOf(reply), params];
      await master.peers.ready();
      if (!isTheirs(context, id))
        throw new HttpError(404, `There is no such device that ${context.access.user} may see.`);
      return respond(reply, { return: [await answer(context, id, fun)] });
    });
  route("", ["getDevice", "A device's grains and connection history. It is not asked."], detailsOf);
  route("/pillar", ["getDevicePillar", "The pillar that is in effect on a device, masked."], pillarOf);
  const reading = `Runs one of these, and keeps no record: ${READABLE.join(", ")}.`;
  route("/readings/:fun", ["readDevice", reading], (...args) => read(readings, ...args));
}

function isTheirs({ master, access }: RequestContext, id: string): boolean {
  if (!master.keys.isAccepted(id)) return false;
  return access.mayOnMaster("runner", "manage.devices") || access.ownAmong([id]).length > 0;
}

function detailsOf({ master: { minions }, access }: RequestContext, id: string): DeviceDetails {
  const may = (funs: string[]): boolean => access.ownAmong([id], funs).length > 0;
  const history = minions.history
    .of(id)
    .toSorted((a, b) => a.time - b.time)
    .map(({ time, state, reason }) => ({
      time: new Date(time).toISOString(),
      state,
      reason: maskSecrets(reason, [id]),
    }));
  return {
    id,
    ...((may(TELL_STATE) || access.mayOnMaster("runner", "manage.history")) && { history }),
    ...(may(TELL_GRAINS) && { grains: maskValue(minions.factsOf(id)?.grains ?? {}, { about: [id] }) }),
    may_refresh: may(["saltutil.refresh_pillar"]),
  };
}

function pillarOf({ master: { minions }, access }: RequestContext, id: string): DevicePillar {
  if (access.ownAmong([id], ["pillar.items", "pillar.raw"]).length === 0)
    throw forbidden(`${access.user} may not run pillar.items on ${id}`);
  const facts = minions.factsOf(id);
  return {
    pillar: facts?.revision === undefined ? null : maskValue(facts.pillar, { settings: true, about: [id] }),
    refreshed: timeOf(minions.lastSeen.get(id)?.refreshed),
    provisional: facts?.provisional ?? false,
  };
}

async function read(
  readings: Readings,
  context: RequestContext,
  id: string,
  fun: string,
): Promise<DeviceReading> {
  const { access } = context;
  if (!READABLE.includes(fun))
    throw new CommandError(`only these run with no record: ${READABLE.join(", ")}. Send any other as a job.`);
  checkEnabled(context, "local");
  if (!access.mayRun(fun, [id])) throw forbidden(`${access.user} may not run ${fun} on ${id}`);
  const asker = { user: access.user, ...(access.rights && { rights: access.rightsOn([id]) }) };
  const taken = await readings.take(id, fun, asker, WAIT_SECONDS);
  if (!taken)
    return { status: "waiting", reason: "it has not answered yet; another job may hold its session" };
  if (!taken.result) return { status: "failed", reason: "its proxy is not connected, or does not answer" };
  const { return: given, retcode } = maskResult([{ fun }], taken.result, [id]);
  // A getter's result comes in Salt's wrapping.
  const wrapping = isMapping(given) && "out" in given ? given : undefined;
  if (retcode !== 0 || wrapping?.result === false) {
    const reason = cellText(wrapping?.comment ?? given).replace(/^ERROR: /, "");
    return { status: UNSUPPORTED.test(reason) ? "unsupported" : "failed", reason };
  }
  const value = wrapping?.out ?? given;
  const devices = /^net\.(lldp|cdp)$/.test(fun) && { devices: devicesAmong(context, value) };
  return { status: "read", time: taken.time, value, ...devices };
}

/** Names are resolved among all devices, or a stranger with a like name would be taken for one of the user's. */
function devicesAmong(context: RequestContext, neighbors: Value): Record<string, string> {
  const { keys, minions } = context.master;
  const rows = Object.values(isMapping(neighbors) ? neighbors : {}).flat();
  if (rows.length === 0) return {};
  const inService = keys.accepted().filter((id) => !minions.isRetired(id));
  const names = new MinionNames(inService.map((id) => ({ id, grains: minions.factsOf(id)?.grains ?? {} })));
  const pairs = rows.filter(isMapping).flatMap(({ remote_system_name: name }): [string, string][] => {
    const [id, ...others] = names.advertising(String(name));
    return id !== undefined && others.length === 0 && isTheirs(context, id) ? [[String(name), id]] : [];
  });
  return Object.fromEntries(pairs);
}
