// The HTTP API. This folder is loaded only when `rest_cherrypy` is set.
import { setMaxListeners } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import fastify from "fastify";
import type { FastifyReply } from "fastify";
import { codeOf, CommandError, DeniedError } from "../../../base/errors.ts";
import { log, logFailure } from "../../../base/log.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import { traceOf } from "../../../runtime/trace.ts";
import type { ApiListener } from "../../../settings/api.ts";
import type { Store } from "../../store/store.ts";
import { listen } from "../listen.ts";
import { followCertificate, readCertificate } from "./certificate.ts";
import { addConsole } from "./console.ts";
import { acceptBodies, MEDIA_TYPES, respond, wantsMasks } from "./formats.ts";
import { HttpError } from "./http-error.ts";
import { addOpenApi } from "./openapi.ts";
import { addRoutes } from "./routes.ts";
import type { ApiServices } from "./context.ts";
import { FAILURE_SECONDS, Sessions } from "./sessions.ts";

export interface ApiMeter {
  /** `route` is the pattern, never the path that was asked for. */
  request(route: string, status: number): void;
  login: (outcome: string) => void;
}

const SWEEP_MS = 600_000;
/** Links need file descriptors too. */
const MAX_CONNECTIONS = 1000;
/** For a request to arrive. Its answer may take as long as the job does. */
const TIMEOUTS = { headersTimeout: 20_000, requestTimeout: 60_000, keepAliveTimeout: 72_000 };

export async function serveApi(
  master: ApiServices,
  store: Store,
  listener: ApiListener,
  meter?: ApiMeter,
): Promise<() => Promise<void>> {
  const certificate = readCertificate(listener);
  const secure =
    certificate &&
    createTlsServer({ ...certificate, ...TIMEOUTS, handshakeTimeout: TIMEOUTS.headersTimeout });
  if (secure) followCertificate(secure, certificate, () => master.config().api.listener);
  const server = secure ?? createServer(TIMEOUTS);
  server.maxConnections = MAX_CONNECTIONS;

  const app = fastify({
    serverFactory: (handler) => server.on("request", handler),
    bodyLimit: listener.max_request_body_size,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    frameworkErrors: (_error, _request, reply) =>
      void respondWithError(reply, new CommandError("the URL is malformed.")),
  });
  acceptBodies(app);
  app.addHook("onRequest", (_, reply, done) => {
    reply.headers({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
    done(master.config().api.listener ? undefined : new HttpError(503, "The API has been turned off."));
  });
  app.addHook("onResponse", (request, reply, done) => {
    const route = request.routeOptions.url?.replace(/\/:.*/, "") ?? "other";
    // Never the URL, which may hold a token.
    log.debug(`API: ${request.method} ${route} from ${request.ip}: ${reply.statusCode}`);
    meter?.request(route, reply.statusCode);
    done();
  });
  app.setErrorHandler((error, _, reply) => respondWithError(reply, error));
  app.setNotFoundHandler((_, reply) =>
    respondWithError(
      reply,
      new HttpError(
        404,
        "There is no such route; /openapi.json lists them. /hook, /ws and /stats are not supported.",
      ),
    ),
  );

  const sessions = new Sessions(store, () => master.config().api, meter?.login);
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  await addOpenApi(app);
  addRoutes(app, master, sessions, stopper.signal);
  await app.register(addConsole);
  await app.ready();
  await sessions.sweep();
  const { address, close } = await listen(server, listener, "rest_cherrypy");
  log.info(`The API is at ${secure ? "https" : "http"}://${address}/. The console is at /app.`);
  const sweeper = setInterval(() => {
    sessions.sweep().catch(logFailure("Old tokens could not be removed"));
  }, SWEEP_MS);
  return async () => {
    clearInterval(sweeper);
    stopper.abort();
    await close();
  };
}

function respondWithError(reply: FastifyReply, error: unknown): FastifyReply {
  const [{ status, message }, denied] = [asHttpError(reply, error), error instanceof DeniedError];
  if (status === 429) reply.header("retry-after", FAILURE_SECONDS);
  if (status === 401) reply.header("www-authenticate", "Session");
  // Only these may quote the request. By form alone, since no minion is known that it is about.
  const shown = status === 400 && wantsMasks(reply.request) ? maskSecrets(message, []) : message;
  return respond(reply, { status, return: shown, ...(denied && { denied }) }, status);
}

function asHttpError({ request }: FastifyReply, error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  // 401 and not 403, which is what salt-api's clients expect.
  if (error instanceof DeniedError) return new HttpError(401, error.message);
  if (error instanceof CommandError) return new HttpError(400, error.message);
  const code = codeOf(error) ?? "";
  if (code === "FST_ERR_CTP_BODY_TOO_LARGE")
    return new HttpError(
      413,
      `The request is over the limit of ${request.routeOptions.bodyLimit} bytes for this route.`,
    );
  if (code === "FST_ERR_CTP_INVALID_MEDIA_TYPE")
    return new HttpError(415, `Content-Type must be one of ${MEDIA_TYPES.join(", ")}.`);
  // The console's files are refused with a status.
  if (error instanceof Error && "status" in error && Number(error.status) < 500)
    return new HttpError(Number(error.status), `${error.message}.`);
  if (code.startsWith("FST_ERR_CTP_") || code === "ECONNRESET")
    return new HttpError(400, "The request's body is incomplete.");
  log.error(`An API request failed: ${traceOf(error)}`);
  return new HttpError(500, "An unexpected error occurred; the master's log has it.");
}
