import { isAbsolute } from "node:path";
import { ArgumentError, DeniedError } from "../../../base/errors.ts";
import { fn } from "../../../runtime/fn.ts";
import type { Run, Runner } from "./runner.ts";
import type { TransferServices } from "../transfer/transfer.ts";

const transfer = (): Promise<typeof import("../transfer/transfer.ts")> => import("../transfer/transfer.ts");

export const store: Runner<TransferServices> = ({ limits }, services) => ({
  export: fn(
    {
      doc: "Writes all that the master keeps, and its identity, to one file on the master. Gives the number of records in each table.",
      example: "brine-run store.export /var/backups/brine.export",
      params: { path: "text" },
    },
    async ({ path }) => (await transfer()).exportStore(services, checked(path, limits)),
  ),
  import: fn(
    {
      doc: "Puts an export's records and identity in the place of the master's. A store that is in use needs replace=True.",
      example: "brine-run store.import /var/backups/brine.export",
      params: { path: "text", replace: { type: "boolean", default: false } },
    },
    async ({ path, replace }) => (await transfer()).importStore(services, checked(path, limits), replace),
  ),
});

function checked(path: string, limits: Run["limits"]): string {
  if (limits?.user.namedPath(path))
    throw new DeniedError(
      `${limits.user.user} may not name a path on the master: that needs '@runner' in external_auth`,
    );
  if (isAbsolute(path)) return path;
  throw new ArgumentError("'path' must be absolute, since it is the master that opens it");
}
