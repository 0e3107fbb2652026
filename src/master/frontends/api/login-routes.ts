// Logging in and out, and the cookie that carries a token.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { listOf } from "../../../base/schema/index.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { Access } from "./access.ts";
import type { ApiServices } from "./context.ts";
import { commandsIn, respond, UNAUTHENTICATED_BYTES } from "./formats.ts";
import { credentials, readFields } from "./lowstate.ts";
import { OPEN, operation, shape } from "./openapi.ts";
import type { Sessions } from "./sessions.ts";
import { wheelFunctions } from "./wheel.ts";

const SESSION = { token: "text", start: "number", expire: "number", eauth: "text" } as const;
const TEXT = shape({ return: "text" });
const LOGIN = { ...OPEN, body: "Credentials", bodyLimit: UNAUTHENTICATED_BYTES } as const;

export function addLoginRoutes(app: FastifyInstance, master: ApiServices, sessions: Sessions): void {
  async function logIn(request: FastifyRequest): Promise<Mapping & { token: string; expire: number }> {
    const given = readFields(credentials, commandsIn(request)[0]?.fields ?? {});
    const principal = await sessions.byPassword(given, request.ip);
    const { user, eauth, perms } = principal;
    return { ...(await sessions.issue(principal, given.token_expire)), user, eauth, perms };
  }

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
}

export function tokenOf(request: FastifyRequest): string | undefined {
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
