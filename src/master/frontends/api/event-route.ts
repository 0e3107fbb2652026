import type { FastifyInstance } from "fastify";
import { compileGlob } from "../../../base/glob.ts";
import { read } from "../../../base/schema/index.ts";
import { Access } from "./access.ts";
import type { ApiServices } from "./context.ts";
import { EventStreams } from "./events.ts";
import { tokenOf } from "./login-routes.ts";
import { operation } from "./openapi.ts";
import type { WithQuery } from "./openapi.ts";
import type { Sessions } from "./sessions.ts";

const HEARTBEAT = {
  type: "number",
  default: 15,
  min: 1,
  max: 15,
  doc: "Seconds between signs of life.",
} as const;

export function addEventRoute(app: FastifyInstance, master: ApiServices, sessions: Sessions): void {
  const streams = new EventStreams(master);
  const events = operation("events", "The master's events. Each one's data is JSON: {tag, data}.", "text", {
    type: "text/event-stream",
    query: {
      token: { type: "text", default: null, doc: "For a browser's EventSource, which cannot set a header." },
      tag: { type: "text", default: null, doc: "A glob. It may be given several times." },
      heartbeat: HEARTBEAT,
    },
  });
  app.get<WithQuery>("/events", { ...events, exposeHeadRoute: false }, async (request, reply) => {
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
