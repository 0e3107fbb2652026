import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { __opts__, CommandError, messageOf } from "brine";
import type { ConfigSource } from "brine";
import { withDevice } from "./device.ts";

/** Writes a config to the proxy's own machine, whole or not at all. A dry run writes nothing. */
export async function saveToFile(
  source: ConfigSource,
  given: string | undefined,
  { makedirs, mode = 0o600 }: { makedirs: boolean; mode?: number },
): Promise<{ path: string; before?: string; after: string }> {
  const path = given ?? join(__opts__.cachedir, `${source}.cfg`);
  if (!isAbsolute(path)) throw new CommandError(`${path} is not an absolute path`);
  const text = await withDevice(({ driver }) => driver.read(source));
  if (text.trim() === "") throw new CommandError(`the device has no ${source} config`);
  const after = text.endsWith("\n") ? text : `${text}\n`;
  const before = await readFile(path, "utf8").catch(() => undefined);
  if (__opts__.test || before === after) return { path, before, after };
  const draft = `${path}.${randomUUID()}`;
  try {
    if (makedirs || given === undefined) await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(draft, after, { mode, flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw new CommandError(
      `${path} cannot be written on the proxy's machine (${messageOf(error).split(",")[0]})`,
    );
  }
  return { path, before, after };
}
