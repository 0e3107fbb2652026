// If all the minions of a process asked for their code and pillar together, each would be ready only when the last
// was, and the time that the login rate allows would pass unused.
import { Limiter } from "../base/async/limiter.ts";
import { raceTimer } from "../base/time.ts";

const AT_ONCE = 64;
/** A start that takes longer, as with a slow pillar, goes on without holding up the next. */
const TURN_SECONDS = 0.25;

const turns = new Limiter(AT_ONCE);

/** Runs one minion's start, after those that asked earlier have had their turns. */
export function inTurn(start: () => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    void turns.run(() => raceTimer(start().then(resolve, reject), TURN_SECONDS));
  });
}
