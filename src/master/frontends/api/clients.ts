import { CommandError } from "../../../base/errors.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import type { Value } from "../../../base/values/value.ts";
import { checkStillThere } from "../../../protocol/rpc/socket.ts";
import { CLIENTS } from "../../../settings/api.ts";
import type { ClientName } from "../../../settings/api.ts";
import type { ClientHandler, PreparedCommand, RequestContext } from "./context.ts";
import type { Lowstate } from "./lowstate.ts";
import { MASTER_CLIENTS } from "./master-clients.ts";
import { MINION_CLIENTS } from "./minion-clients.ts";

const BY_NAME: Record<ClientName, ClientHandler> = { ...MINION_CLIENTS, ...MASTER_CLIENTS };

function prepare(context: RequestContext, command: Lowstate): PreparedCommand {
  const { client, token: _t, username: _u, password: _p, eauth: _e, ...fields } = command.fields;
  const name = CLIENTS.find((each) => each === client);
  if (!name) {
    const problem =
      typeof client === "string"
        ? `the client '${client.slice(0, 40)}' is not supported`
        : "'client' is required";
    throw new CommandError(`${problem}; use one of ${CLIENTS.join(", ")}.`);
  }
  checkEnabled(context, name);
  return BY_NAME[name](context, { ...command, fields });
}

export function checkEnabled({ master }: RequestContext, name: ClientName): void {
  if (!master.config().api.clients.includes(name))
    throw new CommandError(`the client '${name}' is disabled; add it to netapi_enable_clients.`);
}

/**
 * Runs them in order, and none unless all are well formed and allowed. Once one has run the response must tell of it,
 * so a later one that cannot start is reported in its place.
 */
export async function runCommands(context: RequestContext, lowstates: Lowstate[]): Promise<Value[]> {
  const commands = lowstates.map((lowstate) => prepare(context, lowstate));
  let results: Value[] = [];
  for (const [at, run] of commands.entries()) {
    // A master that was suspended reads requests whose clients have since hung up.
    await checkStillThere(context.gone).catch(() => {});
    if (context.gone.aborted) break;
    try {
      results = results.concat(await run());
    } catch (error) {
      if (at === 0 || !(error instanceof CommandError)) throw error;
      const rest = commands
        .slice(at + 1)
        .map(() => "ERROR: not run, because an earlier command could not start");
      const reason = context.masked ? maskSecrets(error.message, []) : error.message;
      return [...results, `ERROR: ${reason}`, ...rest];
    }
  }
  return results;
}
