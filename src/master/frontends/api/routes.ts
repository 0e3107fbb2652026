// salt-api's routes. Each is a few commands put to the clients, so the rules are checked in one place.
import { join } from "node:path";
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteHandler } from "fastify";
import { CommandError } from "../../../base/errors.ts";
import { compileGlob } from "../../../base/glob.ts";
import { listOf, object, read } from "../../../base/schema/index.ts";
import type { Schema, Specs } from "../../../base/schema/index.ts";
import { isMapping, mapping } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import { describeJob, summary } from "../../workflows/runners/jobs.ts";
import { Access } from "./access.ts";
import { runCommands } from "./clients.ts";
import type { ApiServices, RequestContext } from "./context.ts";
import { addDeviceRoutes } from "./device-routes.ts";
import { listDevices } from "./devices.ts";
import { EventStreams } from "./events.ts";
import { commandsIn, respond, spoolFor, wantsMasks } from "./formats.ts";
import { HttpError } from "./http-error.ts";
import { credentials, matchQuery, readFields, targetOf } from "./lowstate.ts";
import { visibleJob } from "./job-progress.ts";
import { addJobRoutes } from "./job-routes.ts";
import type { Lowstate } from "./lowstate.ts";
import { operation } from "./openapi.ts";
import type { Principal, Sessions } from "./sessions.ts";
import { wheelFunctions } from "./wheel.ts";

type Named = { Params: { id?: string; jid: string } };
type Query = { Querystring: Record<string, string | string[] | undefined> };

/** What is read before a login. YAML is slow enough for a large body to hold up the master. */
const UNAUTHENTICATED_BYTES = 16 * 1024;

/** Other keys are allowed, so that a reply can gain some. */
const shape = (specs: Specs): Schema => object(specs, { otherKeys: "keep" });
const SESSION = { token: "text", start: "number", expire: "number", eauth: "text" } as const;
const TEXT = shape({ return: "text" });
const RESULTS = shape({ return: "list" });
const MAPPING = shape({ return: "mapping" });
const MAPPINGS = shape({ return: listOf("mapping") });
const HEARTBEAT = {
  type: "number",
  default: 15,
  min: 1,
  max: 15,
  doc: "Seconds between signs of life.",
} as const;
const OPEN = { isOpen: true };
const LOGIN = { isOpen: true, body: "Credentials", bodyLimit: UNAUTHENTICATED_BYTES } as const;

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

  async function logIn(request: FastifyRequest): Promise<Mapping & { token: string; expire: number }> {
    const given = readFields(credentials, commandsIn(request)[0]?.fields ?? {});
    const principal = await sessions.byPassword(given, request.ip);
    const { user, eauth, perms } = principal;
    return { ...(await sessions.issue(principal, given.token_expire)), user, eauth, perms };
  }

  const welcome = shape({ return: "text", clients: listOf("text") });
  app.get("/", operation("welcome", "The enabled clients.", welcome, OPEN), (_, reply) =>
    respond(reply, { return: "Welcome", clients: master.config().api.clients }),
  );

  app.get("/openapi.json", operation("openapi", "This document.", "mapping", OPEN), (_, reply) =>
    respond(reply, app.swagger()),
  );

  const methods = shape({ return: "text", eauth: listOf("text") });
  app.get("/login", operation("askToLogIn", "The names that eauth may have.", methods, OPEN), (_, reply) =>
    respond(reply.header("www-authenticate", "Session"), {
      status: null,
      return: "Please log in",
      eauth: [...master.config().api.grants.keys()],
    }),
  );

  const allowed = { runners: listOf("text"), wheel: listOf("text") };
  const current = shape({
    return: listOf(shape({ user: "text", eauth: "text", perms: "list", ...allowed })),
  });
  const whose = operation("session", "Whose the token is, and what they may run on the master.", current);
  app.get("/session", whose, async (request, reply) => {
    const principal = await sessions.byToken(tokenOf(request));
    const [{ user, eauth, perms }, access] = [principal, new Access(master, principal)];
    const runners = master.runners.names().filter((fun) => access.mayOnMaster("runner", fun));
    const wheel = [...wheelFunctions(master).keys()].filter((fun) => access.mayOnMaster("wheel", fun));
    return respond(reply, { return: [{ user, eauth, perms, runners, wheel }] });
  });

  const loggedIn = shape({ return: listOf(shape({ ...SESSION, user: "text", perms: "list" })) });
  const login = operation("login", "Gives a token, and sets it as a cookie.", loggedIn, LOGIN);
  app.post("/login", login, async (request, reply) => {
    const session = await logIn(request);
    setCookie(reply.header("x-auth-token", session.token), session.token, session.expire - Date.now() / 1000);
    return respond(reply, { return: [session] });
  });

  const tokens = listOf(shape({ ...SESSION, name: "text" }));
  app.post(
    "/token",
    operation("token", "Gives a token, for /run.", tokens, LOGIN),
    async (request, reply) => {
      const { user, perms: _, ...session } = await logIn(request);
      return respond(reply, [{ ...session, name: user }]);
    },
  );

  app.post("/logout", operation("logout", "Ends the token.", TEXT), async (request, reply) => {
    const token = tokenOf(request);
    await sessions.byToken(token);
    await sessions.revoke(token ?? "");
    return respond(setCookie(reply, "", 0), { return: "Your token has been cleared" });
  });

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

  const ids = listOf("text");
  const matches = shape({
    return: listOf(shape({ matched: ids, undecided: ids, unknown: ids, forbidden: ids })),
  });
  const match = operation("match", "The minions that a target means.", matches, { body: "Match" });
  app.post("/match", match, async (request, reply) => {
    const [{ access }] = await Promise.all([contextOf(reply), master.peers.ready()]);
    const queries = commandsIn(request).map(({ fields }) => readFields(matchQuery, fields));
    return respond(reply, {
      return: queries.map(({ fun, ...target }) => access.match(targetOf(target), fun ? [fun] : [])),
    });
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

  addJobRoutes(app, contextOf);
  addDeviceRoutes(app, master, contextOf);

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
  app.get<Query>("/devices", devices, async ({ query: { id = [], grain = [] } }, reply) => {
    const { access } = await contextOf(reply);
    return respond(reply, {
      return: [await listDevices(master, access, { ids: [id].flat(), grains: [grain].flat() })],
    });
  });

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

  const streams = new EventStreams(master);
  const events = operation("events", "The master's events. Each one's data is JSON: {tag, data}.", "text", {
    type: "text/event-stream",
    query: {
      token: { type: "text", default: null, doc: "For a browser's EventSource, which cannot set a header." },
      tag: { type: "text", default: null, doc: "A glob. It may be given several times." },
      heartbeat: HEARTBEAT,
    },
  });
  app.get<Query>("/events", { ...events, exposeHeadRoute: false }, async (request, reply) => {
    const token = [request.query.token ?? request.query.salt_token].flat()[0] ?? tokenOf(request);
    const { user } = await sessions.byToken(token);
    const globs = [request.query.tag ?? "*"].flat().map(compileGlob);
    const seconds = Number(request.query.heartbeat ?? HEARTBEAT.default);
    const heartbeatMs = 1000 * read(HEARTBEAT, seconds, "strict", "heartbeat");
    streams.checkLimit(user);
    reply.hijack();
    streams.serve({
      user,
      response: reply.raw,
      access: async () => new Access(master, await sessions.byToken(token)),
      wants: (tag) => globs.some((fits) => fits(tag)),
      heartbeatMs,
    });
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

function tokenOf(request: FastifyRequest): string | undefined {
  const { "x-auth-token": sent, cookie = "" } = request.headers;
  if (typeof sent === "string") return sent;
  return isForeign(request) ? undefined : /(?:^|;\s*)session_id=(\w+)/.exec(cookie)?.[1];
}

/** A browser sends and takes cookies for whatever another site has it ask, and SameSite does not look at ports. */
function isForeign({ headers }: FastifyRequest): boolean {
  // The browser's own word holds also behind a proxy that changes the host.
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site !== "same-origin" && site !== "none";
  return headers.origin !== undefined && headers.origin.replace(/^https?:\/\//, "") !== headers.host;
}

function setCookie(reply: FastifyReply, token: string, seconds: number): FastifyReply {
  if (isForeign(reply.request)) return reply;
  const { protocol, headers } = reply.request;
  const secure = protocol === "https" || headers.origin?.startsWith("https:") ? "; Secure" : "";
  return reply.header(
    "set-cookie",
    `session_id=${token}; Max-Age=${Math.ceil(seconds)}; Path=/; HttpOnly; SameSite=Strict${secure}`,
  );
}
