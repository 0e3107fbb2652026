export { bgp } from "./bgp.ts";
export { interfaces, ipaddrs } from "./interfaces.ts";
export { facts, ntp, ping } from "./system.ts";
export { arp, lldp, mac } from "./tables.ts";
