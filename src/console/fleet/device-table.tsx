// Every device, with the search and what can be done with those that are shown.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { listSome } from "../../base/list-some.ts";
import { ApiError } from "../../client/transport.ts";
import { fitsInUrl, links } from "../app/links.ts";
import { hrefWith, param, setParams } from "../app/location.ts";
import type { Devices } from "../data/devices.ts";
import { may, userName } from "../data/session.ts";
import { Button, LinkButton } from "../ui/button.tsx";
import { saveCsv, sortedRows } from "../ui/columns.ts";
import { DeviceList } from "../ui/device-link.tsx";
import { SearchField } from "../ui/form.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { counted, numeral } from "../ui/words.ts";
import { ColumnMenu } from "./columns.tsx";
import type { ChosenColumns } from "./columns.tsx";
import { GROUPS } from "./groups.ts";
import { PlacesFound } from "./places.tsx";
import { useSearch } from "./search.ts";
import type { Search } from "./search.ts";

export function DeviceTable({ fleet, chosen }: { fleet: Devices; chosen: ChosenColumns }): VNode {
  const { columns } = chosen;
  const group = GROUPS.find(({ key }) => key === param("only"));
  const devices = useMemo(() => (group ? fleet.devices.filter(group.has) : fleet.devices), [fleet, group]);
  // A time is shown as an age, so its digits are not what the user sees.
  const searched = useMemo(() => columns.filter(({ isTime }) => !isTime), [columns]);
  const search = useSearch(param("q"), devices, searched);
  const { reading, match, mine, rows, isWaiting } = search;
  const total = fleet.devices.length;
  const target = useMemo(() => targetOf(search, total, group !== undefined), [rows, total, isWaiting]);
  const whyNone = (isWaiting || rows.length === 0) && "No device has been found.";
  const whyNoLink = whyNone || "These are too many to name. Narrow the search, or write a target.";
  const mayPlan = may("plan.create");
  const { unknown = [], undecided = [] } = match.data ?? {};
  const table = (
    <DataTable
      label="Devices"
      rows={rows}
      columns={columns}
      rowKey={(row) => row.id}
      empty={
        <Message
          title={isWaiting ? "Searching…" : "No device matches"}
          action={
            <LinkButton href={hrefWith({ q: undefined, only: undefined })}>Show all devices</LinkButton>
          }
        >
          Search by a part of a name, an address, a prefix or a MAC, or by a target such as <code>edge*</code>
          , <code>G@site:ams</code> or <code>N@group</code>. Text in quotes is only text.
        </Message>
      }
    />
  );
  return (
    <>
      <div class="toolbar">
        <SearchField
          label="Search devices"
          placeholder="Name, address, MAC or target"
          value={param("q")}
          onInput={(q) => setParams({ q })}
        />
        <p class="grow muted fleet-count" role="status" aria-busy={isWaiting && !match.error}>
          {isWaiting && !match.error && "Searching…"}
          {!isWaiting &&
            (reading || group ? `${numeral(rows.length)} of ` : "") + `${counted(total, "device")}.`}
          {reading && ` Read as ${reading.as}.`}
        </p>
        <div class="row">
          {group && (
            <LinkButton icon="close" href={hrefWith({ only: undefined })}>
              Only: {group.words}
            </LinkButton>
          )}
          <ColumnMenu chosen={chosen} grainNames={fleet.grain_names} />
          <Button
            icon="download"
            whyNot={whyNone}
            onClick={() => saveCsv("devices", sortedRows(rows, columns, param("sort")), columns)}
          >
            Export
          </Button>
          <Onward label="Run a function" href={target && links.run(target)} whyNot={whyNoLink} />
          <Onward
            label="Plan a change"
            href={target && mayPlan ? links.newPlan(target) : undefined}
            whyNot={mayPlan ? whyNoLink : `${userName.value} has no rule for plan.create.`}
          />
        </div>
      </div>
      {unknown.length > 0 && <Note tone="warn">You have no device named {listSome(unknown)}.</Note>}
      {undecided.length > 0 && (
        <Note tone="warn">
          Left out until the grains or pillar that the search asks for are known:{" "}
          <DeviceList ids={undecided} />
        </Note>
      )}
      {reading?.address && (
        <div class="fleet-places">
          <PlacesFound query={mine} />
        </div>
      )}
      {match.error instanceof ApiError && match.error.status === 400 ? (
        <div class="card">
          <Message title={`This is not ${reading?.as}`}>
            {match.error.message}
            <p>To search for the text itself, put it in quotes.</p>
          </Message>
        </div>
      ) : match.error ? (
        <Loaded query={match} what="the devices that match">
          {() => table}
        </Loaded>
      ) : (
        table
      )}
    </>
  );
}

function Onward({ label, href, whyNot }: { label: string; href?: string; whyNot: string }): VNode {
  return href ? <LinkButton href={href}>{label}</LinkButton> : <Button whyNot={whyNot}>{label}</Button>;
}

/** A target for exactly the rows that are shown, if one fits in a URL. */
function targetOf(
  { reading, rows, isWaiting }: Search,
  total: number,
  isNarrowed: boolean,
): { tgt: string; tgt_type?: string } | undefined {
  if (isWaiting || rows.length === 0) return undefined;
  const tgt = rows.map(({ id }) => id).join(",");
  if (fitsInUrl(tgt)) return { tgt, tgt_type: "list" };
  if (rows.length === total) return { tgt: "*" };
  return isNarrowed || reading?.address ? undefined : reading?.target;
}
