// The routes for jobs that salt-api does not have.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { CommandError } from "../../../base/errors.ts";
import { listOf, object } from "../../../base/schema/index.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { RequestContext } from "./context.ts";
import { startForm } from "./form-job.ts";
import { commandsIn, respond } from "./formats.ts";
import { functionsOn } from "./functions.ts";
import { jobPage } from "./job-list.ts";
import { progressOf } from "./job-progress.ts";
import { formJob, jobMinions, matchQuery, readFields, targetOf } from "./lowstate.ts";
import { operation, shape } from "./openapi.ts";

const ANSWER = shape({ return: listOf("mapping") });
const FILTER = {
  limit: { type: "integer", default: 50, min: 1, max: 500 },
  before: { type: "text", default: null, pattern: /^\d{20}$/, expected: "a job id, which has 20 digits" },
  fun: { type: "text", default: null, maxLength: 256, doc: "A part of the function's name, or a glob." },
  user: "text?",
  minion: { type: "text", default: null, doc: "An id. Each job then has its outcome there." },
} as const;

export function addJobRoutes(
  app: FastifyInstance,
  contextOf: (reply: FastifyReply) => Promise<RequestContext>,
): void {
  const ids = listOf("text");
  const matches = shape({
    return: listOf(shape({ matched: ids, undecided: ids, unknown: ids, forbidden: ids })),
  });
  const match = operation("match", "The minions that a target means.", matches, { body: "Match" });
  app.post("/match", match, async (request, reply) => {
    const { master, access } = await contextOf(reply);
    await master.peers.ready();
    const queries = commandsIn(request).map(({ fields }) => readFields(matchQuery, fields));
    return respond(reply, {
      return: queries.map(({ fun, ...target }) => access.match(targetOf(target), fun ? [fun] : [])),
    });
  });

  const page = operation("pageOfJobs", "Some of the stored jobs, newest first.", ANSWER, { query: FILTER });
  app.get("/jobs/page", page, async ({ query }, reply) => {
    const context = await contextOf(reply);
    const given = Object.entries(query as Mapping).filter(([, value]) => value !== "");
    const filter = readFields(object(FILTER), Object.fromEntries(given));
    return respond(reply, { return: [await jobPage(context, filter)] });
  });

  const progress = operation("jobProgress", "What has become of a job on each minion.", ANSWER, {
    body: "JobMinions",
  });
  app.post<{ Params: { jid: string } }>("/jobs/:jid/progress", progress, async (request, reply) => {
    const context = await contextOf(reply);
    const { ids } = readFields(jobMinions, onlyBody(request));
    return respond(reply, { return: [await progressOf(context, request.params.jid, ids)] });
  });

  const functions = operation("functions", "What the user may run on a target.", ANSWER, { body: "Match" });
  app.post("/functions", functions, async (request, reply) => {
    const context = await contextOf(reply);
    const query = readFields(matchQuery, onlyBody(request));
    return respond(reply, { return: [await functionsOn(context, targetOf(query), query.fun)] });
  });

  const start = operation("startForm", "Starts a job whose arguments are text.", ANSWER, { body: "FormJob" });
  app.post("/functions/start", start, async (request, reply) => {
    const context = await contextOf(reply);
    return respond(reply, { return: [await startForm(context, readFields(formJob, onlyBody(request)))] });
  });
}

function onlyBody(request: FastifyRequest): Mapping {
  const [only, ...others] = commandsIn(request);
  if (!only || others.length > 0)
    throw new CommandError("this route takes one mapping, and not a list of them.");
  return only.fields;
}
