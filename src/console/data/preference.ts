// What a user has chosen in this browser, such as the theme. It never holds anything from the master.
import { signal } from "@preact/signals";
import type { Signal } from "@preact/signals";
import { resultOrUndefined } from "../../base/errors.ts";

const PREFIX = "brine.1.";

/** A browser may refuse storage, and then the choice lasts until a reload. */
export function preference(name: string, fallback = ""): Signal<string> {
  const value = signal(resultOrUndefined(() => localStorage.getItem(PREFIX + name)) ?? fallback);
  value.subscribe((chosen) =>
    resultOrUndefined(() =>
      chosen === fallback
        ? localStorage.removeItem(PREFIX + name)
        : localStorage.setItem(PREFIX + name, chosen),
    ),
  );
  return value;
}
