// The routes for jobs that salt-api does not have.
import type { FastifyInstance, FastifyReply } from "fastify";
import { listOf, object } from "../../../base/schema/index.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { RequestContext } from "./context.ts";
import { respond } from "./formats.ts";
import { jobPage } from "./job-list.ts";
import { readFields } from "./lowstate.ts";
import { operation } from "./openapi.ts";

const ANSWER = object({ return: listOf("mapping") }, { otherKeys: "keep" });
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
  const page = operation("pageOfJobs", "Some of the stored jobs, newest first.", ANSWER, { query: FILTER });
  app.get("/jobs/page", page, async ({ query }, reply) => {
    const context = await contextOf(reply);
    const given = Object.entries(query as Mapping).filter(([, value]) => value !== "");
    const filter = readFields(object(FILTER), Object.fromEntries(given));
    return respond(reply, { return: [await jobPage(context, filter)] });
  });
}
