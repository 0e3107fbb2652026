// For steps that seldom wait, on paths that run thousands of times. Promises are dear there, since
// Node hands a job's scope from each to the next.

/** A promise only if the step really had to wait. */
export type Awaitable<T> = T | Promise<T>;

/** As an async function would give it, but with the promise of `work` itself, if it has one. */
export function promised<T>(work: () => Awaitable<T>): Promise<T> {
  try {
    return Promise.resolve(work());
  } catch (error) {
    return Promise.reject(error as Error);
  }
}

/** What users' code returned, which may be another library's promise. */
export function adopted(value: unknown): Awaitable<unknown> {
  return typeof (value as PromiseLike<unknown> | null)?.then === "function" ? Promise.resolve(value) : value;
}

export function andThen<T, R>(value: Awaitable<T>, next: (value: T) => Awaitable<R>): Awaitable<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Maps in order, one item finished before the next begins. */
export function mapInOrder<T, R>(items: readonly T[], step: (item: T) => Awaitable<R>): Awaitable<R[]> {
  const results: R[] = [];
  for (const item of items) {
    const result = step(item);
    if (result instanceof Promise) {
      return result.then(async (settled) => {
        results.push(settled);
        for (const later of items.slice(results.length)) results.push(await step(later));
        return results;
      });
    }
    results.push(result);
  }
  return results;
}

/** Repeats a step while it returns true. */
export function repeat(step: () => Awaitable<boolean>): Awaitable<void> {
  for (;;) {
    const again = step();
    if (again === false) return;
    if (again !== true) return finishRepeat(step, again);
  }
}

async function finishRepeat(step: () => Awaitable<boolean>, pending: Promise<boolean>): Promise<void> {
  let again: Awaitable<boolean> = pending;
  while (again instanceof Promise ? await again : again) again = step();
}
