import { isAbsolute } from "node:path";
import { ArgumentError } from "../../data/errors.ts";
import { fn } from "../../loader/signature.ts";
import type { Runner } from "./runner.ts";

const transfer = (): Promise<typeof import("../transfer/transfer.ts")> => import("../transfer/transfer.ts");

export const store: Runner = ({ master }) => ({
  export: fn(
    {
      doc: "Writes all that the master keeps, and its identity, to one file on the master. Gives the number of records in each table.",
      example: "brine-run store.export /var/backups/brine.export",
      params: { path: "text" },
    },
    async ({ path }) => (await transfer()).exportStore(master, absolute(path)),
  ),
  import: fn(
    {
      doc: "Puts an export's records and identity in the place of the master's. A store that is in use needs replace=True.",
      example: "brine-run store.import /var/backups/brine.export",
      params: { path: "text", replace: { type: "boolean", default: false } },
    },
    async ({ path, replace }) => (await transfer()).importStore(master, absolute(path), replace),
  ),
});

function absolute(path: string): string {
  if (isAbsolute(path)) return path;
  throw new ArgumentError("'path' must be absolute, since it is the master that opens it");
}
