// An inventory in NetBox: which lists to read.
import { setImmediate as breathe } from "node:timers/promises";
import type { NetboxSettings } from "../../config/ext-pillar.ts";
import { loadJson } from "../../data/json.ts";
import type { Mapping, Value } from "../../data/value.ts";
import { NetboxClient } from "./netbox-client.ts";
import type { Query } from "./netbox-client.ts";
import { idOf, netboxDevices, NODE_KINDS, peersOf } from "./netbox-pillar.ts";
import type { Raw, Reader, Reading } from "./reader.ts";

/** Keeps a request line under the 4,094 bytes that gunicorn allows. */
const IDS_A_REQUEST = 100;

export class NetboxReader implements Reader {
  constructor(private readonly settings: NetboxSettings) {}

  /** NetBox finds a name in any letter case. */
  keyOf(id: string): string {
    return id.toLowerCase();
  }

  fieldName(written: string): string {
    return written;
  }

  async fetch(signal: AbortSignal): Promise<Raw> {
    const { settings } = this;
    const client = new NetboxClient(settings, signal);
    const raw: Raw = {};
    const read = async (endpoint: string, query: Query = [], as = endpoint): Promise<Mapping[]> => {
      const { pages, items } = await client.list(endpoint, query);
      for (const page of pages) (raw[as] ??= []).push(page);
      return items;
    };
    const readBy = async (endpoint: string, key: string, ids: Value[], as?: string): Promise<Mapping[]> => {
      const parts: Mapping[][] = [];
      for (let at = 0; at < ids.length; at += IDS_A_REQUEST) {
        const query: Query = ids.slice(at, at + IDS_A_REQUEST).map((id) => [key, String(id)]);
        parts.push(await read(endpoint, query, as));
      }
      return parts.flat();
    };
    const filters: Query = Object.entries(settings.filters).flatMap(([name, wanted]) =>
      [wanted].flat().map((value): [string, string] => [name, String(value)]),
    );

    const [devices, peers] = [new Set<Value>(), new Set<Value>()];
    for (const kind of NODE_KINDS.filter(({ setting }) => settings[setting])) {
      const ids = (await read(kind.nodes, filters)).map(idOf);
      if (kind.setting === "devices") for (const id of ids) devices.add(id);
      if (!settings.interfaces) continue;
      const ports = await readBy(kind.interfaces, `${kind.owner}_id`, ids);
      for (const id of ports.flatMap(peersOf)) peers.add(id);
      if (settings.interface_ips) await readBy("ipam/ip-addresses", `${kind.owner}_id`, ids, kind.addresses);
    }
    const outside = [...peers].filter((id) => !devices.has(id));
    if (settings.connected_devices) await readBy("dcim/devices", "id", outside, "peers");
    if (settings.site_details) await read("dcim/sites");
    if (settings.site_prefixes) {
      const prefixes = await read("ipam/prefixes");
      if (prefixes.some(({ scope_type }) => scope_type === "dcim.location")) await read("dcim/locations");
    }
    if (settings.proxy_return) await read("dcim/platforms");
    return raw;
  }

  async parse(raw: Raw): Promise<Reading> {
    const lists = new Map<string, Mapping[]>();
    for (const [name, pages] of Object.entries(raw)) {
      const parts: Mapping[][] = [];
      for (const page of pages) {
        // Unlike JSON.parse, this keeps large integers and the order of a config context's keys.
        parts.push((loadJson(page, name) as Mapping).results as Mapping[]);
        await breathe();
      }
      lists.set(name, parts.flat());
    }
    return netboxDevices(this.settings, (name) => lists.get(name) ?? []);
  }
}
