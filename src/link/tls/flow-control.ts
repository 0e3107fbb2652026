import { LARGE_BYTES, estimateBytes } from "../../base/values/size.ts";
import { LinkDownError } from "../../protocol/rpc/peer.ts";
import type { Peer } from "../../protocol/rpc/peer.ts";

/** The master's answer to a return that it has no room for now. */
export const SEND_LATER = "later";
/** The requests that may be large, and whose order does not matter. */
export const MAY_WAIT = new Set(["return", "backup", "mine-update", "plan-put", "plan-end"]);

/** A large request waits here until the master has room. Others pass it meanwhile. */
export function callWhenRoom<T>(peer: Peer, name: string, body: { id: string; jid?: string }): Promise<T> {
  const bytes = estimateBytes(body);
  const withTicket = async (): Promise<T> => {
    const ticket = await peer.call("room", { id: body.id, jid: body.jid, bytes }).catch((error: unknown) => {
      // A master that gives no tickets takes the request as it comes.
      if (error instanceof LinkDownError) throw error;
    });
    return peer.call(name, { ...body, ticket });
  };
  if (bytes > LARGE_BYTES) return withTicket();
  const answer = peer.call<T>(name, { ...body, canWait: true });
  return answer.then((given) => (given === SEND_LATER ? withTicket() : given));
}
