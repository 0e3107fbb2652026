# How the config of Cisco NX-OS is read and changed.
kind: lines

# NX-OS prints no last line, so only the prompt shows that a config is whole.
running: { command: show running-config, has: [version] }
startup: { command: show startup-config, has: [version], none: ["^No startup configuration"] }

enter: [configure terminal]
locked: ["[Ll]ocked"]
exit: exit
end: end
save: { command: copy running-config startup-config, done: 'Copy complete\.$' }
errors: ["^(ERROR|Error|Syntax error|Invalid (command|range|interface)|Permission denied)\\b"]
absent: ["[Nn]ot (found|configured)|does not exist|[Nn]o such"]

comment: "^[!#]"
exits: ["exit?$"]
opening: ['conf\w*(?: t\w*)?$']
# NX-OS runs any command in configuration mode, abbreviated too, and several on a line.
forbidden:
  - "end|do|wr|wri|writ|write|rel|relo|reloa|reload|cop|copy|del|dele|delet|delete|move|mkdir|rmdir|format|sh \\S+|sho|show|cle|clea|clear"
  - "conf|confi|config|configu|configur|configure|run|python3?|tclsh|source (?:background|copy-sys|\\w+:\\S*)|guestshell|install|attach|switchto|rollback|checkpoint|pop|push"
  - "ping6?|traceroute6?|telnet6?|ssh6? (?!(?:key|login-attempts|login-gracetime|ciphers|macs|kexalgos|keytypes|idle-timeout) )\\S+|debug|test|setup|ethanalyzer"
  - ".* ;.*|.*; .*|.* [|>] .*"
banners: ["banner (?:motd|exec)"]
free_text: "(?:^| )(?:description|remark|snmp-server (?:location|contact)|password) "
unseen: [vlan]
interfaces:
  after: '^interface|source|source-interface|unnumbered|^ip(?:v6)? route \S+'
  names: [Ethernet, loopback, port-channel, Vlan, mgmt, nve, Tunnel, "Null"]
networks: [ip route]

contexts:
  top:
    rewrites:
      - { match: "^int(?:e(?:r(?:f(?:ac?)?)?)?)? ", to: "interface " }
      - { match: "^switchname ", to: "hostname " }
      - { match: '^(route-map \S+ (?:permit|deny))$', to: "$1 10" }
    opens:
      - { match: 'interface loopback\d+', context: loopback }
      - { match: "interface .+", context: interface }
      - { match: 'router bgp \S+', context: bgp }
      - { match: 'ip(?:v6)? access-list \S+', context: acl }
      - { match: '(route-map \S+) (?:permit|deny) (\d+)', context: route_map }
      - { match: 'vlan [\d,-]+', context: vlan }
      - { match: 'vrf context \S+', context: vrf }
      - {
          match: "(?:router|line|class-map|policy-map|vpc domain|key chain|aaa group server|role name|object-group) .+|evpn",
        }
    lists:
      - match: '(?<name>ip(?:v6)? prefix-list \S+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
    many:
      - 'ip(?:v6)? route [\da-f.:]+/\d+'
      - 'snmp-server (?:host [\d.]+|community \S+)|username \S+$'
      - 'interface (?:loopback|Vlan|port-channel)\d+$|ip(?:v6)? access-list \S+$|route-map \S+(?: (?:permit|deny) \d+)?$'
      - 'router (?:bgp|ospf) \S+$|vrf context \S+$'
      - "feature (?:bgp|ospf|lacp|vpc|interface-vlan|hsrp|pim|telnet|nxapi|bfd|dhcp)$"
    single:
      - "hostname|ip domain-name|snmp-server (?:location|contact)|ntp source-interface|clock timezone|banner (?:motd|exec)"
      - 'ntp (?:server|peer) \S+|logging server \S+|username \S+ password'
    other:
      [
        "feature|snmp-server|aaa|username|tacacs-server|radius-server|ip (?:name-server|domain-lookup)|system|boot|logging (?:level|logfile|monitor|console)",
      ]

  # Whether a port is shut by default depends on its kind and on the system, and only the other state is shown.
  interface:
    rewrites:
      - { match: "^shut(?:d(?:ow?)?)?$", to: shutdown }
      - { match: "^desc(?:r(?:i(?:p(?:t(?:io?)?)?)?)?)?(?= |$)", to: description }
    opens: [{ match: '(?:hsrp|vrrp) \d+.*|member vni .+' }]
    many: ['ip address \S+ secondary', "ipv6 address", "ip dhcp relay address"]
    single:
      - "description|ip address|mtu|vrf member|channel-group|vpc|ip ospf (?:cost|network)"
      - '(ip (?:port )?access-group) \S+ (in|out)'
      - "switchport (?:mode|access vlan|trunk native vlan)"
    shows_no: ["speed|duplex|spanning-tree port type"]
    ranges: [switchport trunk allowed vlan]
    other:
      [
        "shutdown|switchport|ip (?:router|ospf|pim|redirects)|cdp enable|lldp (?:transmit|receive)|logging event|spanning-tree (?:bpduguard|guard)",
      ]
    defaults:
      - match: "switchport access vlan 1|switchport trunk native vlan 1|switchport trunk allowed vlan all"
  loopback:
    like: interface
    single: [shutdown$]

  bgp_vrf:
    opens:
      - { match: '(neighbor \S+)(?: remote-as \S+)?', context: neighbor }
      - { match: "address-family .+", context: family }
    single: ["router-id|cluster-id"]
    many: ['neighbor \S+$']
    other: ["log-neighbor-changes|timers bgp|bestpath|graceful-restart"]
  bgp:
    like: bgp_vrf
    opens:
      - { match: 'vrf \S+', context: bgp_vrf }
      - { match: 'template peer \S+', context: neighbor }
  neighbor:
    opens: [{ match: "address-family .+", context: neighbor_family }]
    single: ["remote-as|description|update-source|password|ebgp-multihop|timers|inherit peer|shutdown$"]
    other: ["bfd|local-as"]
  neighbor_family:
    single: ['(route-map|prefix-list) \S+ (in|out)', maximum-prefix]
    other:
      [
        "send-community|next-hop-self|route-reflector-client|soft-reconfiguration|default-originate|allowas-in",
      ]
  family:
    many: ['network [\da-f.:]+/\d+']
    single: ["maximum-paths(?= \\d|$)"]
    other: ["redistribute|aggregate-address|advertise"]

  acl:
    lists:
      - {
          match: '(?=.)(?<seq>\d+)? ?(?<entry>(?:permit|deny|remark) .+)?',
          step: 10,
          shown: "{seq} {entry}",
          respells: true,
        }
    single: [statistics per-entry]
  route_map:
    single: ["description|set (?:local-preference|metric|weight|origin|tag)"]
    many: ['match (?:tag|metric|community|as-path|ip(?:v6)? address(?: prefix-list)?)(?= \S+$|$)']
    other: ["match|set|continue"]
  vlan:
    single: ["name|vn-segment"]
    other: ["state|shutdown|mode"]
  vrf:
    opens: [{ match: "address-family .+" }]
    many: ['ip(?:v6)? route [\da-f.:]+/\d+']
    single: ["description|rd|vni|ip domain-name"]
    other: [ip name-server]
