# How the config of Cisco IOS and IOS XE is read and changed.
kind: lines

running: { command: show running-config, has: ["version|hostname"], last_line: end }
startup:
  command: show startup-config
  has: ["version|hostname"]
  last_line: end
  none: ["^%* ?(startup-config is not present|Non-volatile configuration memory is not present)"]
volatile: ['^(Using \d+ out of \d+ bytes|Uncompressed configuration from )']

enter: [configure terminal lock, configure terminal]
locked: ["[Ll]ocked"]
exit: exit
end: end
save: { command: write memory, done: '\[OK\](?![^]*%(Error| ?Warning: Saving))' }
timer:
  needs: [archive, path]
  enter: configure terminal revert timer {minutes}
  armed: Backing up current running config
  max_minutes: 120
  status: show archive config rollback timer
  pending: "Timer value|Time configured"
  confirm: configure confirm
  revert: configure revert now
answers:
  - { match: 'remove all username related configurations.*\[confirm\]', send: "" }
errors:
  ["^(Command Rejected|Bad mask|Invalid (prefix range|address)|Inconsistent address|BGP is already running)"]
absent: ["[Nn]ot (found|configured)|[Nn]o matching|does not exist|[Cc]ould not find"]

comment: "^!"
exits: ["exit?$", "exit-[a-z-]+$"]
opening: ['conf\w* t\w*$']
forbidden:
  - "end|do|do-exec|wr|wri|writ|write|relo|reloa|reload|copy|delete|erase|format|sh \\S+|show|clear|logout"
  - 'conf\w* +(t|net|mem|rep|rev|conf)\w*'
banners: ["banner (?:motd|login|exec|incoming|slip-ppp|prompt-timeout|config-save)"]
blocks:
  - { match: "^certificate( [a-z-]+)* [0-9A-Fa-f]+$", until: quit }
free_text: "(?:^| )(?:description|remark|snmp-server (?:location|contact)|password|secret|key-string) "
unseen: [vlan, vtp, snmp-server user, crypto key]
interfaces:
  after: '^interface|source|source-interface|unnumbered|passive-interface|^ip route (?:vrf \S+ )?\S+ \S+|^ipv6 route (?:vrf \S+ )?\S+'
  names:
    [
      GigabitEthernet,
      FastEthernet,
      TenGigabitEthernet,
      TwoGigabitEthernet,
      TwentyFiveGigE,
      FiveGigabitEthernet,
      FortyGigabitEthernet,
      HundredGigE,
      Ethernet,
      Loopback,
      Port-channel,
      Vlan,
      Tunnel,
      Serial,
      Dialer,
      BDI,
      BVI,
      "Null",
      Multilink,
      Virtual-Template,
      AppGigabitEthernet,
      Cellular,
    ]

contexts:
  top:
    rewrites:
      - { match: "^int(?:e(?:r(?:f(?:ac?)?)?)?)? ", to: "interface " }
      - { match: "^ip domain-(name|lookup|list)", to: "ip domain $1" }
      - { match: '^logging (\d+\.\d+\.\d+\.\d+)$', to: "logging host $1" }
      - { match: '^(route-map \S+)( \d+)$', to: "$1 permit$2" }
      - { match: '^(route-map \S+ (?:permit|deny))$', to: "$1 10" }
      - { match: '^(snmp-server community \S+) ro\b', to: "$1 RO" }
      - { match: '^(snmp-server community \S+) rw\b', to: "$1 RW" }
      - { match: '^(ip route \S+ \S+ [\d.]+) 1$', to: "$1" }
      - { match: '^(ip(?:v6)? prefix-list .*) (le \d+) (ge \d+)$', to: "$1 $3 $2" }
      - { match: "^line console ", to: "line con " }
    opens:
      - { match: 'interface (?:Loopback|Tunnel|Vlan|BDI)\d+', context: routed_interface }
      - { match: "interface .+", context: interface }
      - { match: 'router bgp \S+', context: bgp }
      - { match: "router .+", context: router }
      - { match: 'ip access-list standard \S+', context: standard_acl }
      - { match: 'ip access-list extended \S+', context: acl }
      - { match: 'ipv6 access-list \S+', context: ipv6_acl }
      - { match: '(route-map \S+) (?:permit|deny) (\d+)', context: route_map }
      - { match: 'line (?:con|aux|vty|\d).*', context: line }
      - { match: 'vlan [\d,-]+', context: vlan }
      - { match: 'vrf definition \S+|ip vrf \S+', context: vrf }
      - { match: archive, context: archive }
      - {
          match: "(?:class-map|policy-map|key chain|ip dhcp pool|object-group|aaa group server|tacacs server|radius server) .+",
        }
      - { match: "crypto pki (?:trustpoint|certificate chain) .+|control-plane" }
    lists:
      - match: '(?<name>ip(?:v6)? prefix-list (?!sequence-number)\S+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
      # IOS XE shows a numbered list as a named one.
      - { match: '(?<name>access-list \d+)(?: (?<entry>.+))?', respells: true }
      - {
          match: '(?<name>ip as-path access-list \d+|ip community-list (?:\d+|(?:standard|expanded) \S+))(?: (?<entry>.+))?',
        }
    many:
      - 'ip route (?:vrf \S+ )?[\d.]+ [\d.]+'
      - 'ipv6 route (?:vrf \S+ )?[\da-f:]+/\d+'
      - '(?:snmp-server|logging) host [\d.]+'
      - 'interface (?:Loopback|Tunnel|Vlan|Port-channel)\d+$|interface [A-Z][\w/-]+\.\d+$'
      - 'ip access-list (?:standard|extended) [A-Za-z]\S*$|ipv6 access-list \S+$'
      - 'route-map \S+(?: (?:permit|deny) \d+)?$'
      - 'router (?:bgp|ospf) \d+$|vrf definition \S+$|archive$'
    single:
      - hostname
      - "ip domain name(?! vrf)"
      - 'ntp (?:server|peer) (?:vrf \S+ )?(?!(?:ip|ipv6|vrf) )\S+'
      - "ntp source|ip default-gateway|clock timezone|ip ssh (?:version|time-out|source-interface)"
      - "snmp-server (?:location|contact|chassis-id)"
      - 'snmp-server community \S+'
      - "logging (?:facility|origin-id)|logging source-interface(?= \\S+$|$)"
      - 'username \S+'
      - "enable (?:secret|password)(?! level)"
      - "banner (?:motd|login|exec|incoming)"
      - 'ip(?:v6)? prefix-list \S+ description'
      - 'aaa (?:authentication (?:login|enable)|authorization exec) \S+'
    shows_no:
      - "logging (?:buffered|console|monitor|trap)|spanning-tree mode|service timestamps (?:debug|log)"
      - "ip http (?:secure-)?server$|aaa new-model$|ip domain lookup$"
    other:
      - "ntp (?:master|authenticate|authentication-key|trusted-key|access-group)|snmp-server|aaa|tacacs-server|radius-server"
      - "service (?!instance)\\S+|ip (?:name-server|domain|ssh|http|routing|scp)|ipv6 unicast-routing|(?:cdp|lldp) run|clock summer-time|vtp|errdisable"
    defaults:
      - match: "ip domain lookup|logging trap informational"

  interface:
    rewrites:
      - { match: "^shut(?:d(?:ow?)?)?$", to: shutdown }
      - { match: "^desc(?:r(?:i(?:p(?:t(?:io?)?)?)?)?)?(?= |$)", to: description }
      - { match: "^ip add(?:r(?:es?)?)?(?= |$)", to: ip address }
    opens:
      - { match: 'service instance \d+ .+' }
    many: ['ip address \S+ \S+ secondary', "ip helper-address", "ipv6 address"]
    single:
      - "description|shutdown$|mtu|ip mtu|bandwidth(?= \\d|$)|channel-group|(?:ip )?vrf forwarding|ip unnumbered"
      - '(ip access-group) (?:\S+ )?(in|out)'
      - "service-policy (?:input|output)|ip ospf (?:cost|priority|network|hello-interval|dead-interval)"
      - "switchport (?:mode|access vlan|voice vlan|trunk native vlan)|tunnel (?:source|destination)"
    shows_no: ["ip address|speed|duplex|encapsulation|load-interval"]
    ranges: [switchport trunk allowed vlan]
    cascades: ["(ip address)$"]
    resets: [no ip address]
    other:
      - "switchport|negotiation|standby|vrrp|storm-control|keepalive|tunnel|cdp enable|lldp (?:transmit|receive)|logging event|snmp trap"
      - "ip (?:ospf|pim|igmp|redirects|unreachables|proxy-arp|nat (?:inside|outside)$|policy|verify)|ipv6 (?:enable|nd|ospf|traffic-filter)"
      - "spanning-tree (?:portfast|bpduguard|bpdufilter|guard|cost)|ntp (?:disable|broadcast)"
    defaults:
      - match: "ip (?:redirects|unreachables|proxy-arp)|snmp trap link-status|switchport access vlan 1|switchport trunk native vlan 1|switchport trunk allowed vlan all"
  routed_interface:
    like: interface
    initial: [no ip address]

  router:
    opens: [{ match: "address-family .+" }]
    single: [router-id]
    many: ['network [\d.]+']
    other:
      [
        "passive-interface|redistribute|area|default-information|distance|auto-cost|log-adjacency-changes|maximum-paths|timers|version|neighbor|auto-summary",
      ]
  family:
    closer: exit-address-family
    many: ['network [\d.]+', 'aggregate-address [\d.]+']
    shows_no:
      - '(neighbor \S+ (?:route-map|prefix-list|filter-list)) \S+ (in|out)'
      - 'neighbor \S+ (?:maximum-prefix|weight|send-community)'
    single: ["maximum-paths(?= \\d|$)|redistribute (?:connected|static)"]
    other:
      - 'neighbor \S+ (?:activate|next-hop-self|route-reflector-client|soft-reconfiguration|default-originate|allowas-in|remove-private-as)'
      - "network|redistribute|default-information"
  peers:
    single: ['neighbor \S+ (?:remote-as|description)', "bgp (?:router-id|cluster-id)|timers bgp"]
    shows_no: ['neighbor \S+ (?:update-source|password|ebgp-multihop|timers|local-as)']
    many: ['neighbor \S+$', 'neighbor \S+ shutdown$']
    other: ['neighbor \S+ (?:peer-group|fall-over|ttl-security)']
    cascades: ['(neighbor \S+)(?: remote-as.*)?$']
  bgp:
    like: peers
    rewrites:
      - { match: "^(address-family (?:ipv4|ipv6|vpnv4|vpnv6)) unicast", to: "$1" }
    opens:
      - { match: 'address-family \S+ vrf \S+', context: vrf_family }
      - { match: "address-family .+", context: family }
      - { match: "template peer-.+" }
    passes_to: { section: address-family ipv4, if_present: true }
    initial: [bgp log-neighbor-changes]
    other:
      [
        "bgp (?:log-neighbor-changes|default|graceful-restart|bestpath)|network|redistribute|neighbor \\S+ (?:activate|next-hop-self|route-map|prefix-list)",
      ]
  vrf_family:
    like: peers
    closer: exit-address-family
    other: ["neighbor|network|redistribute|aggregate-address|maximum-paths|default-information"]

  acl:
    rewrites:
      - { match: '( tcp .*\beq) 80\b', to: "$1 www" }
      - { match: '( tcp .*\beq) 23\b', to: "$1 telnet" }
      - { match: '( tcp .*\beq) 25\b', to: "$1 smtp" }
      - { match: '( tcp .*\beq) 179\b', to: "$1 bgp" }
      - { match: '( udp .*\beq) 123\b', to: "$1 ntp" }
      - { match: '( udp .*\beq) 161\b', to: "$1 snmp" }
      - { match: '\beq 53\b', to: eq domain }
    lists:
      - &entries
        match: '(?=.)(?<seq>\d+)? ?(?<entry>(?:permit|deny|remark|evaluate) .+)?'
        step: 10
        shown: "{seq} {entry}"
        unnumbered: [remark]
        respells: true
  standard_acl:
    rewrites:
      - { match: '\b(permit|deny) host ', to: "$1 " }
    lists: [*entries]
  ipv6_acl:
    lists:
      - match: '(?=.)(?:sequence (?<seq>\d+))? ?(?<entry>(?:permit|deny|remark) .+)?'
        step: 10
        shown: "sequence {seq} {entry}"
        respells: true
  route_map:
    single: ["description|set (?:local-preference|metric|weight|origin|tag)"]
    many: ['match (?:tag|metric|community|as-path|ip(?:v6)? address(?: prefix-list)?)(?= \S+$|$)']
    other: ["match|set|continue"]
  line:
    single: ["password", '(access-class) \S+ (in|out)']
    shows_no: ["exec-timeout|transport (?:input|output|preferred)|login(?= local$|$)|length|privilege level"]
    other:
      [
        "logging synchronous|login authentication|stopbits|exec|session-timeout|authorization|accounting|history",
      ]
    resets: [exec-timeout 10 0]
    defaults:
      - match: exec-timeout 10 0
    rewrites:
      - { match: '^exec-timeout (\d+)$', to: "exec-timeout $1 0" }
  vlan:
    shows_no: [name]
    other: ["state|shutdown|private-vlan|remote-span"]
  vrf:
    opens: [{ match: "address-family .+" }]
    single: ["rd|description"]
    other: [route-target]
  archive:
    opens: [{ match: log config }]
    single: ["path|maximum|time-period|write-memory$"]
