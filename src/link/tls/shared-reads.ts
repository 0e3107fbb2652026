// The minions of one process run the same job, and so ask for the same files at about the same time.
import { setImmediate } from "node:timers/promises";
import { getOrCreate } from "../../base/maps.ts";

/** By link, and by what is asked: the request that has not been sent yet. */
const unsent = new WeakMap<object, Map<string, Promise<unknown>>>();

/**
 * One request for all who ask the same of a link in this turn of the event loop. It is sent after each has asked, so
 * none gets an older answer than its own request would. Only for what a master tells every minion alike.
 */
export function askTogether<T>(link: object, question: string, ask: () => Promise<T>): Promise<T> {
  const waiting = getOrCreate(unsent, link, () => new Map<string, Promise<unknown>>());
  // A refusal may be meant only for the minion that sent it.
  const joined = waiting.get(question)?.catch(ask);
  if (joined) return joined as Promise<T>;
  const answer = setImmediate().then(() => (waiting.delete(question), ask()));
  waiting.set(question, answer);
  return answer;
}
