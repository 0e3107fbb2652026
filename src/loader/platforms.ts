import type { PlatformFiles } from "../device/catalogue.ts";
import { scopeIfAny, viewOf } from "./scope.ts";

/** The files of `_platforms/` in the code that the caller runs with. */
export function syncedPlatforms(): PlatformFiles | undefined {
  const scope = scopeIfAny();
  return scope && viewOf(scope).functions.code.platforms;
}
