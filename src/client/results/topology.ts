// What the runner net.topology returns.

export type CableStatus = "ok" | "missing" | "miscabled" | "unexpected" | "unknown";

export type LinkRow = {
  device: string;
  interface: string;
  neighbor: string;
  neighbor_interface: string;
  protocols: string[];
  managed: boolean;
  /** Null if the neighbour's own view is not known. */
  one_sided: boolean | null;
};

/** A cable of the cabling file, or a link that is not in it. */
export type CheckedRow = { status: CableStatus } & LinkRow & {
    comment: string;
    /** With `details`: the links that a miscabled cable's ports have instead. */
    found?: LinkRow[];
  };

export type Topology = {
  links: (LinkRow | CheckedRow)[];
  /** The reason for each device whose neighbours could not be read. */
  unknown: Record<string, string>;
};

export type TopologyDevice = {
  id: string;
  /** When its neighbours were read, in ISO 8601, however long ago. Null if they never were. */
  time: string | null;
  /** Its value of `group_by`. */
  group: string | null;
};

/** With `details=True`. */
export type TopologyDetails = Topology & {
  devices: TopologyDevice[];
  /** What the devices in `unknown` last sent to the mine, for the ports that `links` lacks. It is not checked. */
  last_known: LinkRow[];
  /** With an `error`, the links are not checked. */
  cabling: { file: string; error: string | null } | null;
  /** The field that gave the groups, such as `pillar:site`. Null if no device has it, or the user may not read it. */
  group_by: string | null;
  /** Fields that some of the devices have, to group by. */
  fields: string[];
};
