// Large IOS configs of several shapes. `isEdited` says which of the numbered parts differ.
type Shape = (lines: number, isEdited: (at: number) => boolean) => string[];

const address = (at, last) => `10.${at >> 8}.${at & 255}.${last}`;
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();

const interfaces: Shape = (lines, isEdited) =>
  times(lines / 8, (at) => [
    `interface GigabitEthernet${1 + Math.floor(at / 48)}/0/${1 + (at % 48)}`,
    ` description ${isEdited(at) ? "printer" : "desk"} ${at}`,
    ...(at % 4
      ? [
          ` switchport access vlan ${(isEdited(at) ? 300 : 100) + (at % 90)}`,
          " switchport mode access",
          " storm-control broadcast level 1.00",
          " spanning-tree portfast",
          " spanning-tree bpduguard enable",
        ]
      : [
          " no switchport",
          ` ip address ${address(at, 1)} 255.255.255.0`,
          ` ip helper-address 192.0.2.${isEdited(at) ? 2 : 1}`,
          " no ip redirects",
          ` ip ospf cost ${10 + (at % 50)}`,
        ]),
    "!",
  ]);

const bgp: Shape = (lines, isEdited) => {
  const peers = (make) =>
    times(lines / 8, (at) => make(at).map((rest) => `neighbor ${address(at, 2)} ${rest}`));
  return [
    "router bgp 65000",
    " bgp log-neighbor-changes",
    ...peers((at) => [
      `remote-as ${1000 + at}`,
      `description ${isEdited(at) ? "transit" : "customer"} ${at}`,
      "update-source Loopback0",
    ]).map((line) => ` ${line}`),
    " address-family ipv4",
    ...times(lines / 8, (at) => `  network ${address(at, isEdited(at) ? 128 : 64)} mask 255.255.255.192`),
    ...peers((at) => [
      "activate",
      "soft-reconfiguration inbound",
      `route-map ${isEdited(at) ? "TRANSIT" : "CUSTOMER"}-IN in`,
      `maximum-prefix ${100 + at}`,
    ]).map((line) => `  ${line}`),
    " exit-address-family",
  ];
};

const lists: Shape = (lines, isEdited) => [
  ...times(lines / 2, (at) => [
    ...(at % 2500 ? [] : [`ip access-list extended EDGE-${at / 2500}`]),
    ` ${10 * (1 + (at % 2500))} permit tcp any host ${address(at, isEdited(at) ? 9 : 8)} eq ${at % 3 ? 443 : "www"}`,
  ]),
  ...times(
    lines / 2,
    (at) =>
      `ip prefix-list PEER-${Math.floor(at / 2500)} seq ${5 * (1 + (at % 2500))} permit ${address(at, isEdited(at) ? 128 : 0)}/25`,
  ),
];

const routes: Shape = (lines, isEdited) =>
  times(lines, (at) => `ip route ${address(at, 0)} 255.255.255.0 192.0.2.${isEdited(at) ? 2 : 1}`);

export const SHAPES = { interfaces, bgp, lists, routes };

/** A whole config, in which one part in `every` is edited. */
export function configOf(shape: Shape, lines: number, every = Infinity): string {
  const body = shape(lines, (at) => every < Infinity && at % every === 0);
  const head = ["hostname r1", "interface Loopback0", " ip address 198.51.100.1 255.255.255.255"];
  return `${[...head, ...body, "end"].join("\n")}\n`;
}
