// Whether another process of this machine still runs.
import { readFileSync } from "node:fs";
import { codeOf } from "./errors.ts";

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Its id and, since ids are used again, when it started, where the system tells that. */
function nameOf(pid: number): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return `${pid}:${fields[0] === "Z" ? "ended" : fields[19]}`;
  } catch {
    return String(pid);
  }
}

let own: string | undefined;

export const ownProcess = (): string => (own ??= nameOf(process.pid));

/** `name` is what `ownProcess` gave in that process. */
export function isOtherLiveProcess(name: string): boolean {
  const pid = parseInt(name);
  return pid !== process.pid && isAlive(pid) && nameOf(pid) === name;
}
