import type { SaltTree } from "./check.ts";
import type { Finding } from "./finder.ts";

/** What in a Salt tree on this machine Brine lacks. */
export async function checkSaltTree(tree: SaltTree): Promise<{ checked: number; findings: Finding[] }> {
  return (await import("./check.ts")).checkSaltTree(tree);
}
