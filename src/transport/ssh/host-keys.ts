import { createHash } from "node:crypto";
import { CommandError, ConfigError, messageOf, prefixErrors } from "../../base/errors.ts";
import { isMapping } from "../../base/values/value.ts";
import { readIfPresent, writeAtomically } from "../../base/files.ts";
import { KeyedQueue } from "../../base/async/queue.ts";
import type { SshTarget } from "./options.ts";

export interface HostKey {
  type: string;
  fingerprint: string;
}

const FORMAT = 1;

/** So that two pins made at once in one file both last. */
const writes = new KeyedQueue();

export function describeKey(blob: Buffer): HostKey {
  const digest = createHash("sha256").update(blob).digest("base64").replace(/=+$/, "");
  return { type: blob.toString("latin1", 4, 4 + blob.readUInt32BE(0)), fingerprint: `SHA256:${digest}` };
}

export function addressOf({ host, port }: SshTarget): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

export async function pinnedKey(target: SshTarget): Promise<HostKey | undefined> {
  return (await readPins(target.hostKeyFile))[addressOf(target).toLowerCase()];
}

export async function pinKey(target: SshTarget, key: HostKey): Promise<void> {
  const file = target.hostKeyFile;
  await writes.run(file, async () => {
    const hosts = { ...(await readPins(file)), [addressOf(target).toLowerCase()]: key };
    const text = `${JSON.stringify({ version: FORMAT, hosts }, null, 2)}\n`;
    await prefixErrors("cannot pin the host key: ", () => writeAtomically(file, text));
  });
}

/** A file that cannot be read is never taken for "no pins": any key would then be trusted. */
async function readPins(file: string): Promise<Record<string, HostKey>> {
  const damaged = (): ConfigError =>
    new ConfigError(
      `the pinned host keys in ${file} are damaged; restore the file, or delete it to pin afresh`,
    );
  let content: unknown;
  try {
    const bytes = await readIfPresent(file);
    if (!bytes) return {};
    content = JSON.parse(String(bytes));
  } catch (error) {
    throw error instanceof SyntaxError
      ? damaged()
      : new CommandError(`cannot read the pinned host keys: ${messageOf(error)}`);
  }
  if (!isMapping(content) || typeof content.version !== "number") throw damaged();
  if (content.version !== FORMAT) {
    throw new ConfigError(
      `${file} has format ${content.version}, and this version of Brine reads only ${FORMAT}`,
    );
  }
  const isKey = (key: unknown): boolean =>
    isMapping(key) && typeof key.type === "string" && typeof key.fingerprint === "string";
  if (!isMapping(content.hosts) || !Object.values(content.hosts).every(isKey)) throw damaged();
  return content.hosts as unknown as Record<string, HostKey>;
}
