// salt-api's routes. Each is a few commands put to the clients, so the rules are checked in one place.
import { join } from "node:path";
import type { FastifyInstance, FastifyReply, RouteHandler } from "fastify";
import { CommandError } from "../../../base/errors.ts";
import { listOf } from "../../../base/schema/index.ts";
import { isMapping, mapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { describeJob, summary } from "../../workflows/runners/jobs.ts";
import { Access } from "./access.ts";
import { runCommands } from "./clients.ts";
import type { ApiServices, RequestContext } from "./context.ts";
import { addDeviceRoutes } from "./device-routes.ts";
import { addEventRoute } from "./event-route.ts";
import { commandsIn, respond, spoolFor, UNAUTHENTICATED_BYTES, wantsMasks } from "./formats.ts";
import { HttpError } from "./http-error.ts";
import { credentials, readFields } from "./lowstate.ts";
import { visibleJob } from "./job-progress.ts";
import { addJobRoutes } from "./job-routes.ts";
import { addLoginRoutes, tokenOf } from "./login-routes.ts";
import type { Lowstate } from "./lowstate.ts";
import { OPEN, operation, shape } from "./openapi.ts";
import type { Principal, Sessions } from "./sessions.ts";

type Named = { Params: { id?: string; jid: string } };

const RESULTS = shape({ return: "list" });
const MAPPING = shape({ return: "mapping" });
const MAPPINGS = shape({ return: listOf("mapping") });

export function addRoutes(
  app: FastifyInstance,
  master: ApiServices,
  sessions: Sessions,
  stopping: AbortSignal,
): void {
  async function contextOf(reply: FastifyReply, principal?: Principal): Promise<RequestContext> {
    const access = new Access(master, principal ?? (await sessions.byToken(tokenOf(reply.request))));
    const masked = wantsMasks(reply.request);
    const hangUp = new AbortController();
    const spool = spoolFor(reply, join(master.config().root_dir, "cache", "answers"));
    const close = (): void => (hangUp.abort(), spool.close());
    if (reply.raw.destroyed) close();
    else reply.raw.once("close", close);
    return { master, access, masked, gone: hangUp.signal, stopping, keep: (value) => spool.keep(value) };
  }

  async function runOne(reply: FastifyReply, fields: Mapping): Promise<Value> {
    const [result = null] = await runCommands(await contextOf(reply), [{ fields, isForm: false }]);
    return result;
  }

  addLoginRoutes(app, master, sessions);
  addJobRoutes(app, contextOf);
  addDeviceRoutes(app, master, contextOf);
  addEventRoute(app, master, sessions);

  const welcome = shape({ return: "text", clients: listOf("text") });
  app.get("/", operation("welcome", "The enabled clients.", welcome, OPEN), (_, reply) =>
    respond(reply, { return: "Welcome", clients: master.config().api.clients }),
  );

  app.get("/openapi.json", operation("openapi", "This document.", "mapping", OPEN), (_, reply) =>
    respond(reply, app.swagger()),
  );

  const execute = operation("execute", "Runs commands, in order.", RESULTS, { body: "Command" });
  app.post("/", execute, async (request, reply) =>
    respond(reply, { return: await runCommands(await contextOf(reply), commandsIn(request)) }),
  );

  const run = operation("run", "Runs commands that carry a login.", RESULTS, { ...OPEN, body: "Command" });
  app.post("/run", run, async (request, reply) => {
    const commands = commandsIn(request, UNAUTHENTICATED_BYTES);
    const first = sharedLogin(commands);
    const principal = await ((first.username ?? null) !== null
      ? sessions.byPassword(readFields(credentials, first), request.ip)
      : sessions.byToken(typeof first.token === "string" ? first.token : tokenOf(request)));
    return respond(reply, { return: await runCommands(await contextOf(reply, principal), commands) });
  });

  const grains: RouteHandler<Named> = async ({ params }, reply) => {
    const command = { client: "local", tgt: params.id || "*", fun: "grains.items" };
    return respond(reply, { return: [await runOne(reply, command)] });
  };
  app.get("/minions", operation("listMinions", "Every minion's grains.", MAPPINGS), grains);
  app.get("/minions/:id", operation("getMinion", "One minion's grains.", MAPPINGS), grains);

  // An item is text for a job that could not start after an earlier one did.
  const start = operation("startJobs", "Starts jobs, and does not wait.", RESULTS, {
    body: "Job",
    status: 202,
  });
  app.post("/minions", start, async (request, reply) => {
    const context = await contextOf(reply);
    const commands = commandsIn(request).map((each) => ({
      ...each,
      fields: { ...each.fields, client: "local_async" },
    }));
    const jobs = await runCommands(context, commands);
    const links = jobs
      .filter(isMapping)
      .flatMap(({ jid }) => (typeof jid === "string" ? [{ href: `/jobs/${jid}` }] : []));
    return respond(reply, { return: jobs, _links: { jobs: links } }, 202);
  });

  app.get("/jobs", operation("listJobs", "The stored jobs, by job id.", MAPPINGS), async (_, reply) => {
    const { access } = await contextOf(reply);
    const seesAll = access.mayOnMaster("runner", "jobs.list_jobs");
    const jobs: [string, Value][] = [];
    for await (const record of master.jobs.store.all())
      if (seesAll || access.owns(record)) jobs.push([record.jid, summary(record)]);
    return respond(reply, { return: [mapping(jobs)] });
  });

  const job = shape({ info: listOf("mapping"), return: listOf("mapping") });
  app.get<Named>(
    "/jobs/:jid",
    operation("getJob", "One job, with its returns.", job),
    async (request, reply) => {
      const context = await contextOf(reply);
      const record = await visibleJob(context, request.params.jid);
      const results = new Map<string, Mapping>();
      for await (const [id, result] of master.jobs.store.eachReturn(record))
        results.set(id, { ...result, return: context.keep(result.return) });
      const returns = mapping([...results].map(([id, result]) => [id, result.return ?? null]));
      return respond(reply, { info: [describeJob(record, mapping(results))], return: [returns] });
    },
  );

  const keys: RouteHandler<Named> = async ({ params: { id } }, reply) => {
    const call: Mapping = id ? { fun: "key.finger", match: id } : { fun: "key.list_all" };
    const result = await runOne(reply, { client: "wheel", ...call });
    return respond(reply, {
      return: isMapping(result) && isMapping(result.data) ? result.data.return : null,
    });
  };
  app.get("/keys", operation("listKeys", "Every key's id, by state.", MAPPING), keys);
  app.get("/keys/:id", operation("getKey", "A key's fingerprint.", MAPPING), keys);

  app.post("/keys", { schema: { hide: true } }, () => {
    throw new HttpError(
      501,
      "Making a minion's key is not supported: a proxy makes its own. Accept it with key.accept.",
    );
  });
}

/** The first command's fields, if all of them carry the same login. */
function sharedLogin([first, ...others]: Lowstate[]): Mapping {
  const isSame = ({ fields }: Lowstate): boolean =>
    ["token", "username", "password", "eauth"].every(
      (key) => (fields[key] ?? null) === (first?.fields[key] ?? null),
    );
  if (first && others.every(isSame)) return first.fields;
  throw new CommandError(
    "every command of a request must carry the same token, or the same username and password.",
  );
}
