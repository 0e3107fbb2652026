# How FRRouting's config is read and changed through vtysh.
kind: lines

running: { command: show running-config, has: [frr version], last_line: end }
# With one frr.conf for all daemons, vtysh prints nothing for this.
startup: { command: show startup-config, none: ["^$"] }

enter: [configure terminal]
locked: ["[Ll]ocked"]
exit: exit
end: end
# It also warns if it may not change the file's owner.
save:
  {
    command: write memory,
    done: "^(?![^]*(?:Can.t (?:open|save|backup)|failed to open))[^]*[Cc]onfiguration saved to ",
  }
replace:
  needs: [hostname]
  keeps:
    [
      "frr (?:version|defaults)|hostname|domainname|(?:no )?service integrated-vtysh-config|no ip(?:v6)? forwarding",
    ]
errors:
  [
    "^(BGP (instance .* )?is already running|BGP instance name and AS number mismatch|Please configure 'router bgp')",
  ]
absent:
  [
    "non-existent|[Cc]an't find|[Cc]ould not find|does not exist|[Nn]ot found|Specify remote-as or peer-group commands first|Create the peer-group first",
  ]

comment: "^[!#]"
exits: ["exit?$|quit?$", "exit-[a-z-]+$"]
opening: ['conf\w*(?: t\w*)?$']
forbidden:
  ['end|do|wr|wri|writ|write|reload|copy|sh \S+|show|clear|configure|output file|start-shell|.* \| .*']
networks: ["ip route|network|aggregate-address|ip prefix-list"]

contexts:
  routes:
    rewrites:
      - { match: '^(ip(?:v6)? route \S+ (?:[\d.]+ )?\S+) 1$', to: "$1" }
      - { match: '^(ip(?:v6)? route .*) null0\b', to: "$1 Null0" }
    many: ['ip route [\d.]+/\d+(?!.* vrf )', 'ipv6 route [\da-f:]+/\d+(?!.* vrf )']
    single: ['ip(?:v6)? protocol \S+|ip router-id|vni']
  top:
    like: routes
    rewrites:
      - { match: "^int(?:e(?:r(?:f(?:ac?)?)?)?)? ", to: "interface " }
      - { match: '^(ip(?:v6)? prefix-list .*) (le \d+) (ge \d+)$', to: "$1 $3 $2" }
      - { match: '^(router bgp \d+) vrf default$', to: "$1" }
    opens:
      - { match: "interface .+", context: interface }
      - { match: "router bgp .+", context: bgp }
      - { match: "router .+", context: router }
      - { match: '(route-map \S+) (?:permit|deny) (\d+)', context: route_map }
      - { match: 'vrf \S+', context: vrf }
      - { match: line vty, context: line }
      - { match: "bfd|segment-routing|mpls ldp|rpki|(?:key chain|nexthop-group|pbr-map) .+" }
    lists:
      - match: '(?<name>ip(?:v6)? prefix-list \S+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
      - match: '(?<name>(?:ipv6 )?access-list \S+|bgp as-path access-list \S+|bgp (?:large-|ext)?community-list (?:\d+|(?:standard|expanded) \S+))(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
    many: ['route-map \S+(?: (?:permit|deny) \d+)?$', 'router bgp \d+$|interface \S+$|vrf \S+$']
    single:
      - "hostname|domainname|frr (?:version|defaults)|log (?:syslog|file|stdout|facility)|password|enable password|banner motd"
      - 'ip(?:v6)? prefix-list \S+ description|(?:ipv6 )?access-list \S+ remark'
    # vtysh prints its own name, and then the daemons'.
    repeated: [hostname]
    other: ["log|service|debug"]
    defaults:
      - match: "ip(?:v6)? forwarding"
  vrf:
    like: routes
    closer: exit-vrf
  line:
    hidden_if_empty: true
    rewrites:
      - { match: '^exec-timeout (\d+)$', to: "exec-timeout $1 0" }
    single: [access-class]
    shows_no: [exec-timeout]
    resets: [exec-timeout 10 0]
    defaults:
      - match: exec-timeout 10 0
  interface:
    hidden_if_empty: true
    rewrites:
      - { match: "^shut(?:d(?:ow?)?)?$", to: shutdown }
      - { match: "^desc(?:r(?:i(?:p(?:t(?:io?)?)?)?)?)?(?= |$)", to: description }
    many: ['ip(?:v6)? address \S+']
    single:
      ["description|shutdown$|bandwidth|ip ospf (?:area|cost|priority|network|hello-interval|dead-interval)"]
    other: ["ip (?:ospf|pim|igmp|rip|router)|ipv6 (?:nd|ospf6|router)|isis|link-detect|multicast|mpls enable"]
    defaults:
      - match: link-detect
  router:
    single: ["(?:ospf6? )?router-id"]
    many: ['network [\d./]+']
    other:
      [
        "redistribute|passive-interface|area|default-information|distance|log-adjacency-changes|timers|net|is-type|neighbor",
      ]
  route_map:
    single:
      - "description|call|on-match|set (?:local-preference|metric|weight|origin|tag|community|large-community|src|as-path prepend|ip next-hop)"
      - "match (?:ip(?:v6)? address prefix-list|ip(?:v6)? address|community|as-path|interface|metric|tag|peer|local-preference)"
    other: ["match|set|continue"]

  bgp:
    rewrites:
      - { match: "^(address-family ipv[46])$", to: "$1 unicast" }
      - { match: '^(neighbor \S+ ebgp-multihop)$', to: "$1 255" }
    opens:
      - { match: address-family ipv4 unicast, context: ipv4_family }
      - { match: "address-family .+", context: family }
    passes_to: { section: address-family ipv4 unicast }
    many: ['neighbor \S+$', 'neighbor \S+ peer-group$']
    single:
      - 'neighbor \S+ (?:remote-as|description|update-source|password|ebgp-multihop|local-as|timers connect|timers(?= \d|$)|peer-group|shutdown)'
      - "bgp (?:router-id|cluster-id)|timers bgp"
    cascades: ['(neighbor \S+)$', '(neighbor [\d.]+|neighbor \S*:\S*) remote-as']
    other:
      - 'neighbor \S+ (?:interface|bfd|passive|capability (?:dynamic|extended-nexthop)|ttl-security|disable-connected-check|advertisement-interval|port|solo)'
      - "bgp (?:log-neighbor-changes|default|bestpath|graceful-restart|listen|confederation|ebgp-requires-policy|network import-check|deterministic-med|always-compare-med)"
    defaults:
      - {
          match: "bgp ebgp-requires-policy|bgp network import-check|timers bgp 60 180",
          unless: [frr defaults datacenter],
        }
      - match: "bgp default ipv4-unicast|bgp client-to-client reflection|bgp fast-external-failover|bgp default local-preference 100"
  family:
    closer: exit-address-family
    hidden_if_empty: true
    opens: [{ match: 'vni \d+' }]
    single:
      - 'network [\da-f.:]+/\d+|aggregate-address [\da-f.:]+/\d+|redistribute (?:connected|static|kernel)|maximum-paths(?= \d|$)'
      - '(neighbor \S+ (?:route-map|prefix-list|filter-list)) \S+ (in|out)'
      - 'neighbor \S+ (?:maximum-prefix|weight|allowas-in)'
    other:
      - 'neighbor \S+ (?:activate|next-hop-self|route-reflector-client|soft-reconfiguration|default-originate|send-community|remove-private-AS|as-override|attribute-unchanged)'
      - "network|redistribute|maximum-paths|advertise-all-vni|advertise|import|export|rd|rt|label|table-map|distance"
    defaults:
      # A member of a peer group follows the group instead.
      - match: 'neighbor (\S+) send-community(?: (?:all|both))?'
        only_with: [neighbor $1]
        unless: ["neighbor $1 peer-group ", neighbor $1 interface peer-group]
  ipv4_family:
    like: family
    defaults:
      - match: 'neighbor (\S+) activate'
        only_with: [neighbor $1]
        unless: [no bgp default ipv4-unicast, "neighbor $1 peer-group ", neighbor $1 interface peer-group]
