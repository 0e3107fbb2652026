# How FRRouting's config is read and changed through vtysh. The rules follow FRR 8.4.
kind: lines

running: { command: show running-config, has: [frr version], last_line: end }
# With one frr.conf for all daemons, vtysh prints nothing for this.
startup: { command: show startup-config, none: ["^$"] }
volatile: ["^Warning: (?:connecting|closing connection) to ", "^vtysh: error reading from "]
read_inside: { prefix: "do " }

enter: [configure terminal]
locked: ["[Ll]ocked"]
exit: exit
end: end
# It also warns if it may not change the file's owner.
save: {
    command: write memory,
    done: "^(?![^]*(?:Can.t (?:open|save|backup)|failed to open))[^]*[Cc]onfiguration saved to ",
    # A daemon that the session has lost is left out of frr.conf.
    check:
      {
        command: show running-config,
        missing: '(?:connecting to|closing connection to) (\w+)(?:\.\.\.failed| because)',
      },
  }
replace:
  needs: [hostname]
  keeps:
    [
      "frr (?:version|defaults)|hostname|domainname|(?:no )?service integrated-vtysh-config|no ip(?:v6)? forwarding",
    ]
  in_order: true
errors:
  - '^% (?:\[\w+\] )?(?:Unknown command|Command incomplete|Ambiguous command|Configuration failed|Malformed|Invalid|Argument form)'
  - "^% (?:Specify remote-as or peer-group commands|(?:Create|Configure) the peer-group(?: or interface)?) first"
  - "^(BGP (instance .* )?is already running|BGP instance name and AS number mismatch|Please configure 'router bgp')"
  - "closing connection to \\w+ because"
notices: ["^%"]
harmless:
  - "^The route-map '.*' does not exist\\.$"
  - "^Static Route to \\S+ not installed currently because dependent config not fully available$"
absent:
  - "non-existent|[Cc]an't find|[Cc]ould not find|[Uu]nable to find|does ?n[o']t exist|[Nn]ot found"
  - "Specify remote-as or peer-group commands first|Create the peer-group(?: or interface)? first|No BGP process"
  - "There is no aggregate-address|Create the bgp interface first"

comment: "^[!#]"
exits: ["exit?$|quit?$", "exit-[a-z-]+$"]
opening: ['conf\w*(?: t\w*)?$']
forbidden:
  ['end|do|wr|wri|writ|write|reload|copy|sh \S+|show|clear|configure|output file|start-shell|.* \| .*']
networks:
  - 'ip(?:v6)? route|network|aggregate-address|ip(?:v6)? prefix-list \S+ (?!description).*|area \S+ range|summary-address'
  - '(?:ipv6 )?access-list \S+ (?:seq \d+ )?(?:permit|deny) \S+/\d+|bgp listen range|ipv6 nd prefix'

contexts:
  routes:
    keywords: ["ip|ipv6 route|router-id|prefix-list|protocol|nht|forwarding"]
    rewrites:
      - { match: '^(ip(?:v6)? route .*) (?:null|NULL)0\b', to: "$1 Null0" }
      # Each option goes to the end in turn, which leaves them in FRR's order.
      - { match: '^(ip(?:v6)? route .*?)( tag \d+)( .+)', to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)(?<! tag| label| table| color)( \d+)( .+)', to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)( label \S+)( .+)', to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)( nexthop-vrf \S+)( .+)', to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)( table \d+)( .+)', to: "$1$3$2" }
      - { match: "^(ip(?:v6)? route .*?)( onlink)( .+)", to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)( color \d+)( .+)', to: "$1$3$2" }
      - { match: '^(ip(?:v6)? route .*?)( vrf \S+)( .+)', to: "$1$3$2" }
      - { match: "^(ip(?:v6)? route .*?)(?<! tag| label| table| color) 1(?= |$)", to: "$1" }
      - { match: "^(ip(?:v6)? route .*) vrf default$", to: "$1" }
      - { match: '^(ip(?:v6)?) route(?=$| [\d.]+$)', to: "$1 router-id" }
      - { match: "^router-id ", to: "ip router-id " }
    single:
      # A route is named by its prefix, next hop and table. Null0, blackhole and reject are one next hop.
      - '(ip(?:v6)? route \S+(?: from \S+)?) (?:Null0|blackhole|reject|(\S+(?: (?!onlink)[A-Za-z]\S*)??))(?: tag \d+)?(?: \d+)?(?: label \S+)?( nexthop-vrf \S+)?( table \d+)?(?: onlink)?(?: color \d+)?$'
      - 'ip(?:v6)? (?:protocol \S+|router-id|nht resolve-via-default|nht \S+ route-map)|vni|netns'
    other: ["ip (?:pim|msdp|igmp|mroute|multicast|ssmpingd)"]
    always_shown: ["ip(?:v6)? (?:route|protocol)"]
    negations:
      - { match: "(vni .+|ip(?:v6)? nht .+)", to: "no $1" }
    effects:
      - match: '(?<head>(?:no )?ip(?:v6)? route .*) nexthop-vrf (?<vrf>\S+)(?<tail>(?! vrf ).*)'
        within: ["vrf {vrf}"]
        instead: true
        then: ["{head}{tail}"]
      - match: 'no (?<line>ip(?:v6)? protocol \S+ route-map \S+)'
        when_not: ["{line}"]
        instead: true
      # The next hops of one distance share their tag.
      - match: '(?<route>ip(?:v6)? route \S+) (?<hop>\S+(?: (?!onlink)[A-Za-z]\S*)??)(?<tag> tag \d+)?(?<distance> \d+)?(?: label \S+)?(?: nexthop-vrf \S+)?(?<table> table \d+)?(?: onlink)?(?: color \d+)?'
        each: '{route} (?<other>\S+(?: (?!onlink)[A-Za-z]\S*)??)(?: tag \d+)?{distance}(?<rest>(?: label \S+)?(?: nexthop-vrf \S+)?{table}(?: onlink)?(?: color \d+)?)'
        shows: ["{route} {other}{tag}{distance}{rest}"]
      # Nor may one of them discard while another forwards.
      - match: '(?<route>ip(?:v6)? route \S+) (?:Null0|blackhole|reject)(?: tag \d+)?(?<distance> \d+)?'
        blocked_by:
          [
            '{route} (?!Null0|blackhole|reject)\S+(?: [A-Za-z]\S*)??(?: tag \d+)?{distance}(?: (?:label|nexthop-vrf|onlink|color).*)?',
          ]
      - match: '(?<route>ip(?:v6)? route \S+) (?!Null0|blackhole|reject)\S+(?: (?!onlink)[A-Za-z]\S*)??(?: tag \d+)?(?<distance> \d+)?(?: (?:label|nexthop-vrf|onlink|color).*)?'
        blocked_by: ['{route} (?:Null0|blackhole|reject)(?: tag \d+)?{distance}']
  top:
    like: routes
    keywords:
      - "interface|route-map|router-id|hostname|access-list|vrf|bfd|log|line"
      - "router bgp|ospf|ospf6|isis|rip|ripng"
      - "ip|ipv6 prefix-list * seq|permit|deny|description"
      - "route-map * permit|deny|optimization"
    rewrites:
      - { match: '^(ip(?:v6)? prefix-list .*) (le \d+) (ge \d+)$', to: "$1 $3 $2" }
      - { match: '^(router (?:bgp \d+|ospf6?)|interface \S+) vrf default$', to: "$1" }
      - { match: '^(access-list \S+ (?:seq \d+ )?(?:permit|deny)) host ', to: "$1 " }
      - { match: "^(ip(?:v6)? route .*) nexthop-vrf default(?!.* vrf )", to: "$1" }
      - { match: "^(log (?:syslog|stdout|file \\S+)) debugging$", to: "$1" }
      - match: '(?<=^bgp community-list (?:\d\d?|standard \S+) .*)(?<= )[a-z][\w-]*(?= |$)'
        table: &to_numbers
          internet: "0:0"
          graceful-shutdown: "65535:0"
          accept-own: "65535:1"
          llgr-stale: "65535:6"
          no-llgr: "65535:7"
          blackhole: "65535:666"
          no-export: "65535:65281"
          no-advertise: "65535:65282"
          local-AS: "65535:65283"
          no-peer: "65535:65284"
      - match: '(?<=^bgp (?:large-)?community-list (?:\d\d?|standard \S+) (?:seq \d+ )?(?:permit|deny) ).+'
        sort: true
      - match: '(?<=^bgp community-list (?:\d\d?|standard \S+) .*)(?<= )\d+:\d+(?= |$)'
        table: &to_names
          "0:0": internet
          "65535:0": graceful-shutdown
          "65535:1": accept-own
          "65535:6": llgr-stale
          "65535:7": no-llgr
          "65535:666": blackhole
          "65535:65281": no-export
          "65535:65282": no-advertise
          "65535:65283": local-AS
          "65535:65284": no-peer
    opens:
      - { match: "interface .+", context: interface }
      - { match: "router bgp .+", context: bgp }
      - { match: "router ospf(?: .+)?", context: ospf }
      - { match: "router .+", context: router }
      - { match: '(route-map \S+) (?:permit|deny) (\d+)', context: route_map }
      - { match: 'vrf \S+', context: vrf }
      - { match: line vty, context: line }
      - { match: bfd, context: bfd }
      - { match: segment-routing, context: segment_routing }
      - { match: "mpls ldp|rpki|(?:key chain|nexthop-group|pbr-map|l2vpn|pseudowire) .+" }
    lists:
      # An entry that is typed over one of another form keeps parts of it.
      - match: '(?<name>access-list \d+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
        unique: true
      - match: '(?<name>ip(?:v6)? prefix-list \S+|(?:ipv6 |mac )?access-list \S+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
        overwrites: true
        unique: true
      - match: '(?<name>bgp as-path access-list \S+)(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
        overwrites: true
        unique: true
        rounds: true
        removes_by_text: true
        ignores_action: true
      - match: '(?<name>bgp (?:large-|ext)?community-list (?:\d+|(?:standard|expanded) \S+))(?: seq (?<seq>\d+))?(?: (?<entry>(?:permit|deny) .+))?'
        step: 5
        shown: "{name} seq {seq} {entry}"
        overwrites: true
        unique: true
        rounds: true
        removes_by_text: true
    many:
      ['route-map \S+(?: (?:permit|deny) \d+)?$', 'router (?:bgp|ospf)(?: .+)?$|interface \S+$|vrf \S+$|bfd$']
    single:
      - "hostname|domainname|frr (?:version|defaults)|password|enable password|banner motd"
      - "log (?:syslog|file|stdout|facility|timestamp precision|record-priority|commands)"
      - 'ip(?:v6)? prefix-list \S+ description|(?:ipv6 |mac )?access-list \S+ remark'
      - "bgp (?:route-map delay-timer|update-delay|graceful-shutdown|no-rib|suppress-fib-pending|session-dscp)"
    # vtysh prints its own name, and then the daemons'.
    repeated: [hostname]
    other: ["log|service|debug"]
    defaults:
      - match: "ip(?:v6)? forwarding|bgp route-map delay-timer 5|log timestamp precision 0"
    # What others refer to comes first, and goes last.
    order:
      - "frr|hostname|log"
      - "ip(?:v6)? prefix-list|(?:ipv6 |mac )?access-list|bgp (?:as-path|(?:large-|ext)?community-list)|key chain|nexthop-group"
      - route-map
      - "vrf|bfd"
      - interface
      - "..."
      - 'router bgp \d+$'
      - router
      # bgpd 8.4 may crash if a locator goes after the default instance.
      - segment-routing
    effects:
      - match: '(?<route>ip(?:v6)? route .*) vrf (?<vrf>\S+)'
        in: ["vrf {vrf}"]
        opens: true
        instead: true
        then: ["{route}"]
      - match: 'no (?<route>ip(?:v6)? route .*) vrf (?<vrf>\S+)'
        in: ["vrf {vrf}"]
        opens: true
        instead: true
        then: ["no {route}"]
      # From 8.2 on, a port's VRF is shown only where VRFs are network namespaces.
      - match: '(?<port>interface \S+) vrf \S+'
        when: ['frr version (?:8\.[2-9]|9|\d\d).*']
        unless: ["netns .+"]
        instead: true
        then: ["{port}"]
      - match: 'router bgp \d+(?<instance> .+)?'
        blocked_by: ['router bgp \d+{instance}']
      - match: "no router bgp"
        instead: true
        hides: ['router bgp \d+']
      - match: 'no (?<instance>router (?:bgp \d+|ospf6?))'
        instead: true
        hides: ["{instance}"]
  vrf:
    like: routes
    closer: exit-vrf
    hidden_if_empty: true
  segment_routing:
    hidden_if_empty: true
    opens: [{ match: "srv6|traffic-eng" }]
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
    keywords:
      - "description|shutdown|bandwidth|link-detect|link-params|multicast|isis|mpls"
      - "ip|ipv6 address|ospf|ospf6|nd|pim|igmp|rip|route|router"
      - "ip ospf area|authentication|authentication-key|bfd|cost|dead-interval|hello-interval|message-digest-key|mtu-ignore|network|passive|priority|retransmit-interval|transmit-delay"
    opens: [{ match: link-params, context: link_params }]
    many: ['ip(?:v6)? address \S+']
    single:
      - '(ip ospf (?:area|cost|priority|hello-interval|dead-interval|retransmit-interval|transmit-delay)) \S+ (\d+\.[\d.]+)$'
      - 'ip ospf (?:area|cost|priority|network|(?:hello|dead|retransmit)-interval|transmit-delay|mtu-ignore|passive|authentication|authentication-key|message-digest-key \d+|bfd profile|bfd)'
      - "ipv6 ospf6 (?:area|cost|priority|network|(?:hello|dead|retransmit)-interval|transmit-delay|passive|mtu-ignore|ifmtu|instance-id)"
      - 'ipv6 nd (?:ra-interval|ra-lifetime|reachable-time|mtu|router-preference|managed-config-flag|other-config-flag|prefix \S+)'
      - "isis (?:circuit-type|network|passive|password|(?:metric|priority|hello-interval|hello-multiplier)(?: level-[12])?)"
      - "description|shutdown$|bandwidth"
    shows_no: ["link-detect|ipv6 nd suppress-ra"]
    other: ["ip (?:ospf|pim|igmp|rip|router)|ipv6 (?:nd|ospf6|router)|isis|multicast|mpls enable"]
    always_shown: ["description|ip ospf (?:area|cost|message-digest-key)"]
    defaults:
      - match: "link-detect|ipv6 nd (?:suppress-ra|ra-interval 600)"
      - match: "ip ospf (?:network broadcast|hello-interval 10|priority 1|retransmit-interval 5|transmit-delay 1)"
      - match: "ipv6 ospf6 (?:hello-interval 10|dead-interval 40|priority 1|retransmit-interval 5|transmit-delay 1)"
    negations:
      - { match: '(ip ospf \S+ \S+ \d+\.[\d.]+|ipv6 ospf6 area .+)', to: "no $1" }
    effects:
      - { match: 'ip ospf area \S+', blocked_by: ['ip ospf area \S+'] }
      - { match: "ip ospf area .+", up: 1, in: ["router ospf"], blocked_by: ["network .+"] }
      - {
          match: no ip ospf area,
          each: 'ip ospf area (?<id>\S+)',
          instead: true,
          then: ["no ip ospf area {id}"],
        }
      # See the same under ospf.
      - match: 'no ip ospf area (?:0\.0\.0\.)?(?<area>\S+)'
        up: 1
        in: [router ospf]
        when_not: ['area (?:0\.0\.0\.)?{area} (?!filter-list).+']
        unsure: true
        hides: ['area (?:0\.0\.0\.)?{area} filter-list .+']
      - { match: '(?<key>ip ospf message-digest-key \d+) .+', blocked_by: ["{key} .+"] }
      - { match: "ip ospf bfd profile .+", shows: [ip ospf bfd] }
      - { match: no ip ospf bfd, hides: ["ip ospf bfd .+"] }
      # Each of these two only takes the other back, if that is there.
      - { match: ip ospf passive, each: no ip ospf passive, instead: true, hides: [no ip ospf passive] }
      - { match: no ip ospf passive, when_not: [ip ospf passive], instead: true, shows: [no ip ospf passive] }
  link_params:
    closer: exit-link-params
    hidden_if_empty: true
    rewrites: [{ match: 'e\+(\d)$', to: "e+0$1" }]
    single:
      [
        'enable|metric|(?:max|max-rsv|res|ava|use)-bw|unrsv-bw \d|admin-grp|neighbor|delay|delay-variation|packet-loss',
      ]
    # The bandwidths have no negation of their own, so this one goes first.
    order: ["...", enable]
    effects:
      - { match: "(?!no ).+", shows: [enable] }
      - { match: no enable, hides: [".+"] }

  route_map:
    keywords:
      - "description|call|continue|on-match"
      - "match as-path|community|extcommunity|interface|large-community|local-preference|metric|origin|peer|tag|source-protocol|source-vrf"
      - "match ip|ipv6 address|next-hop|route-source"
      - "set as-path|atomic-aggregate|comm-list|community|distance|extcommunity|ip|ipv6|large-community|local-preference|metric|metric-type|origin|originator-id|src|table|tag|weight"
    rewrites:
      - { match: "^continue(?= |$)", to: on-match goto }
      - { match: '(?<=^set community.*)(?<= )[a-z][\w-]*(?= |$)', table: *to_numbers }
      - { match: "(?<=^set community ).+", sort: true }
      - { match: '(?<=^set community.*)(?<= )\d+:\d+(?= |$)', table: *to_names }
    single:
      - "description|call|on-match"
      - "match (?:ip|ipv6|mac) (?:address|next-hop|route-source)(?: (?:prefix-list|prefix-len|type|address))?"
      - 'match evpn \S+|match \S+'
      # These two replace each other, and stand beside an address.
      - "(set ip) next-hop (?:peer-address|unchanged)"
      - 'set (?:as-path|extcommunity|evpn gateway-ip|ipv6 next-hop) \S+|set ip next-hop(?= \d|$)|set ipv[46] vpn next-hop'
      - 'set (?!as-path|extcommunity|evpn|ip)\S+'
    other: ["match|set"]
    always_shown: ["match|set|description|call|on-match"]
    negations:
      - { match: "on-match (next|goto).*", to: "no on-match $1" }
      - {
          match: "(set (?:ipv6 next-hop global|evpn|l3vpn) .+|match (?:evpn|mac|source-vrf|script|ipv6 next-hop address) .+)",
          to: "no $1",
        }

  router:
    single: ["(?:ospf6? |eigrp )?router-id|is-type|metric-style|version|lsp-mtu|timers basic"]
    many: ['network [\d./]+']
    other:
      - "redistribute|passive-interface|area|default-information|distance|log-adjacency-changes|timers|net|neighbor"
  ospf:
    keywords:
      - "area|auto-cost|default-information|default-metric|distance|log-adjacency-changes|max-metric|maximum-paths|neighbor|network|ospf|passive-interface|redistribute|router-id|router-info|timers"
      - "redistribute connected|static|kernel|bgp"
      - "network * area"
    rewrites:
      - { match: "^ospf rfc1583compatibility$", to: compatible rfc1583 }
      - { match: '^router-info area \S+$', to: router-info area }
      - { match: "^graceful-restart grace-period 120$", to: graceful-restart }
      - { match: "^ospf opaque-lsa$", to: capability opaque }
      - { match: "^write-multiplier ", to: "ospf write-multiplier " }
      - { match: "^((?:redistribute|default-information) .*?)( metric \\d+)( .+)", to: "$1$3$2" }
      - { match: "^((?:redistribute|default-information) .*?)( metric-type \\d)( .+)", to: "$1$3$2" }
      - { match: '^((?:redistribute|default-information) .*?)( route-map \S+)( .+)', to: "$1$3$2" }
      - { match: " metric-type 2(?= |$)| translate-candidate$", to: "" }
      - { match: '^(area \S+ range \S+) advertise', to: "$1" }
    single:
      - '(area) (?:0\.0\.0\.)?(\S+) (nssa (?:no-summary|suppress-fa)|nssa|stub|authentication|default-cost|shortcut|export-list|import-list|range \S+)'
      - '(area) (?:0\.0\.0\.)?(\S+) (filter-list) prefix \S+ (in|out)'
      - '(distribute-list) \S+ out (\S+)'
      - '(?:network|neighbor|summary-address) \S+|redistribute (?:(?:ospf|table) \d+|\S+)|default-information originate'
      - router-id
      - 'ospf (?:router-id|abr-type|write-multiplier)|auto-cost reference-bandwidth|default-metric|maximum-paths|distance(?: ospf|(?= \d+$))'
      - 'timers (?:throttle spf|throttle lsa all|lsa min-arrival)|refresh timer|aggregation timer|max-metric router-lsa \S+'
      - "log-adjacency-changes|passive-interface default|capability opaque|compatible rfc1583|fast-reroute ti-lfa"
    shows_no: [proactive-arp]
    derived: ['area \S+ filter-list|max-metric router-lsa administrative']
    other:
      ["area|passive-interface|distance|graceful-restart|mpls-te|mpls ldp-sync|router-info|segment-routing"]
    always_shown: ['network|redistribute|area \S+ (?:range|stub|nssa|filter-list|authentication)']
    defaults:
      - match: "auto-cost reference-bandwidth 100000|timers throttle spf 0 50 5000|timers throttle lsa all 5000|timers lsa min-arrival 1000"
      - match: 'proactive-arp|ospf abr-type cisco|ospf write-multiplier 20|refresh timer 10|area \S+ default-cost 1'
      - match: segment-routing global-block 16000 23999
      - { match: log-adjacency-changes, only_with: [frr defaults datacenter] }
    negations:
      - {
          match: '(area \S+ (?:default-cost|shortcut|export-list|import-list) .+|network .+|distance \d+|ospf (?:abr-type|write-multiplier) .+)',
          to: "no $1",
        }
    order: ["ospf router-id|passive-interface", 'area \S+ (?:stub|nssa|authentication)', network, "..."]
    effects:
      - match: 'network (?<prefix>\S+) area (?:0\.0\.0\.)?(?<area>\S+)'
        each: 'network {prefix} area (?<id>(?:0\.0\.0\.)?{area})'
        instead: true
        shows: ["network {prefix} area {id}"]
      - match: 'no network (?<prefix>\S+) area (?:0\.0\.0\.)?(?<area>\S+)'
        instead: true
        hides: ['network {prefix} area (?:0\.0\.0\.)?{area}']
      - { match: 'network (?<prefix>\S+) .+', blocked_by: ["network {prefix} .+"] }
      - {
          match: "network .+",
          within: [router ospf],
          up: 1,
          in: ["interface .+"],
          blocked_by: ["ip ospf area .+"],
        }
      # An area is shown as it was last typed: as a number, or as an address.
      - match: '(?:network \S+ )?area (?<id>(?:0\.0\.0\.)?(?<area>\d+))(?: .+)?'
        each: 'area (?:0\.0\.0\.)?{area} (?<rest>(?!virtual-link).+)'
        shows: ["area {id} {rest}"]
      - match: 'area (?<id>\S+) nssa (?:no-summary|suppress-fa)'
        when_not: ["area {id} nssa(?: translate-.+)?"]
        shows: ["area {id} nssa"]
      - { match: 'area (?<id>\S+) nssa.*', hides: ["area {id} stub.*"] }
      - { match: 'area (?<id>\S+) stub.*', hides: ["area {id} nssa.*"] }
      - match: 'no area (?<id>(?:0\.0\.0\.)?(?<area>\d+)) nssa no-summary'
        each: 'area (?:0\.0\.0\.)?{area} (?<rest>(?!virtual-link).+)'
        when_not: ['area (?:0\.0\.0\.)?{area} stub no-summary']
        instead: true
        shows: ["area {id} {rest}"]
        hides: ["area {id} nssa no-summary"]
      - match: 'no area (?:0\.0\.0\.)?(?<area>\S+) (?:stub|nssa) no-summary'
        each: 'area (?<id>(?:0\.0\.0\.)?{area}) stub.*'
        instead: true
        shows: ["area {id} stub"]
      - match: 'no area (?:0\.0\.0\.)?(?<area>\S+) (?:stub|nssa) no-summary'
        instead: true
        hides: ['area (?:0\.0\.0\.)?{area} nssa no-summary']
      - match: 'no area (?:0\.0\.0\.)?(?<area>\S+) (?:stub|nssa)'
        hides: ['area (?:0\.0\.0\.)?{area} (?:nssa .+|default-cost .+)']
      - { match: "router-id (?<id>.+)", instead: true, then: ["ospf router-id {id}"] }
      # Without "ospf", vtysh takes a negation for that of the router's own id.
      - { match: "no router-id .+", up: 1, instead: true, hides: ["ip router-id .+"] }
      - { match: "no (?<line>ospf router-id .+)", when_not: ["{line}"], instead: true }
      # FRR forgets an area that has no running interface, if filter lists are all that it has.
      - match: '(?:(?:no )?network \S+|no) area (?:0\.0\.0\.)?(?<area>\S+)(?: (?:authentication|stub|nssa|range|shortcut|..port-list|default-cost).*)?'
        when_not: ['area (?:0\.0\.0\.)?{area} (?!filter-list).+']
        unsure: true
        hides: ['area (?:0\.0\.0\.)?{area} filter-list .+']
      - match: "no (?:network|area) (?!.* filter-list ).+"
        when_not: ["(?:network|area) .+"]
        unsure: true
        hides: [max-metric router-lsa administrative]
      - match: no log-adjacency-changes detail
        each: "log-adjacency-changes.*"
        instead: true
        shows: [log-adjacency-changes]
      - match: '(?<no>no )?passive-interface (?!default$)(?<port>\S+)'
        up: 1
        in: ["interface {port}"]
        opens: true
        instead: true
        then: ["{no}ip ospf passive"]

  bfd:
    rewrites:
      - { match: '^(peer .*?)( local-address \S+)( .+)', to: "$1$3$2" }
      - { match: '^(peer .*?)( vrf \S+)( .+)', to: "$1$3$2" }
      - { match: '^(peer .*?)( interface \S+)( .+)', to: "$1$3$2" }
      - { match: "^(peer .*) vrf default(?= |$)", to: "$1" }
    opens:
      - { match: '(peer \S+ multihop .+)|(peer \S+)(?: local-address \S+)?( .+)?', context: bfd_peer }
      - { match: 'profile \S+', context: bfd_profile }
    many: ["peer .+|profile .+"]
    order: [profile, peer]
    effects:
      - match: 'peer (?<peer>\S+)(?<rest> (?:vrf|interface) .+)?'
        each: 'peer {peer} local-address (?<local>\S+){rest}'
        instead: true
        then: ["peer {peer} local-address {local}{rest}"]
      - match: 'peer (?<peer>\S+)(?<rest> (?:vrf|interface) .+)?'
        blocked_by: ['peer {peer} local-address \S+{rest}']
      - match: 'no peer (?<peer>\S+)(?: local-address \S+)?(?<rest> (?:vrf|interface) .+)?'
        instead: true
        hides: ['peer {peer}(?: local-address \S+)?{rest}']
  bfd_profile:
    single:
      - "detect-multiplier|(?:echo )?(?:receive|transmit)-interval|shutdown|passive-mode|echo-mode|minimum-ttl"
    other: [echo-interval]
    rewrites: [{ match: "^echo$", to: echo-mode }]
    # The timers have no negation.
    resets:
      - detect-multiplier 3
      - receive-interval 300
      - transmit-interval 300
      - echo transmit-interval 50
      - echo receive-interval 50
    defaults:
      - match: "detect-multiplier 3|(?:receive|transmit)-interval 300|echo (?:receive|transmit)-interval 50|minimum-ttl 254"
    effects:
      - match: 'echo-interval (?<time>\d+)'
        instead: true
        then: ["echo transmit-interval {time}", "echo receive-interval {time}"]
  bfd_peer:
    like: bfd_profile
    single: ["profile|label"]
    negations: [{ match: "(profile .+)", to: "no $1" }]

  bgp:
    keywords:
      - "address-family ipv4|ipv6|l2vpn unicast|multicast|labeled-unicast|vpn|flowspec|evpn"
      - "neighbor * remote-as|description|update-source|password|peer-group|shutdown|ebgp-multihop|local-as|local-role|timers|interface|passive|port|bfd|capability|remove-private-AS"
      - "bgp router-id|cluster-id|log-neighbor-changes|route-reflector"
      - "network|redistribute|timers"
    rewrites:
      - { match: "^(address-family ipv[46])$", to: "$1 unicast" }
      - { match: '^(neighbor \S+ ebgp-multihop)$', to: "$1 255" }
      - { match: '^(neighbor \S+) enforce-multihop$', to: "$1 disable-connected-check" }
      - { match: '^(neighbor \S+ bfd) \d+ \d+ \d+$', to: "$1" }
      - { match: "^(bgp bestpath as-path multipath-relax) no-as-set$", to: "$1" }
      - { match: "^(bgp bestpath med) missing-as-worst confed$", to: "$1 confed missing-as-worst" }
      - { match: '^(update-delay (\d+)) \2$', to: "$1" }
    opens:
      - { match: address-family ipv4 unicast, context: ipv4_family }
      - { match: "address-family .+", context: family }
      - { match: segment-routing srv6 }
    passes_to: { section: address-family ipv4 unicast }
    many: ['neighbor \S+$', 'bgp listen range \S+']
    single:
      - 'neighbor \S+ (?:remote-as|peer-group|interface|description|update-source|password|ebgp-multihop|ttl-security|local-as|local-role|port|tcp-mss|advertisement-interval)'
      - 'neighbor \S+ (?:timers(?: connect| delayopen)?|shutdown(?: rtt)?|bfd(?: profile| check-control-plane-failure)?|capability (?:dynamic|extended-nexthop))'
      - 'neighbor \S+ (?:passive|solo|disable-connected-check|enforce-first-as|dont-capability-negotiate|override-capability|strict-capability-match|sender-as-path-loop-detection|extended-optional-parameters|disable-link-bw-encoding-ieee)'
      - '(neighbor \S+ graceful-restart)(?:-helper|-disable)?'
      - 'bgp default (?:local-preference|subgroup-pkt-queue-max|shutdown|show-hostname|show-nexthop-hostname|(?!ipv4-unicast)(?:ipv[46]|l2vpn)-\S+)'
      - 'bgp bestpath (?:as-path \S+|peer-type multipath-relax|compare-routerid|med|bandwidth)|bgp max-med \S+'
      - 'bgp graceful-restart (?!notification)\S+|(bgp graceful-restart)(?:-disable)?$'
      - "bgp (?:router-id|cluster-id|confederation identifier|listen limit|minimum-holdtime|conditional-advertisement timer|long-lived-graceful-restart stale-time)"
      - "bgp (?:log-neighbor-changes|deterministic-med|always-compare-med|graceful-shutdown|shutdown|reject-as-sets|suppress-fib-pending|fast-convergence|allow-martian-nexthop|disable-ebgp-connected-route-check|route-reflector allow-outbound-policy)"
      - "timers bgp|update-delay|coalesce-time|(?:read|write)-quanta"
    shows_no:
      - "bgp (?:default ipv4-unicast|ebgp-requires-policy|network import-check|fast-external-failover|client-to-client reflection|suppress-duplicates|hard-administrative-reset|graceful-restart notification)"
    cascades:
      [
        '(neighbor \S+)(?: peer-group(?: \S+)?| interface(?: (?:v6only|peer-group|remote-as).*)?)?$',
        '(neighbor (?:[\d.]+|\S*:\S*)) remote-as',
      ]
    derived: ['neighbor \S+ (?:ebgp-multihop 255|capability extended-nexthop)']
    other: ["bgp (?:default|bestpath|graceful-restart|listen|confederation)"]
    always_shown:
      [
        'neighbor \S+ (?:peer-group|interface|description|password|update-source|local-as|shutdown)|bgp router-id',
      ]
    defaults:
      - match: "bgp ebgp-requires-policy|timers bgp 60 180"
        unless: [frr defaults datacenter]
      - match: "bgp (?:log-neighbor-changes|deterministic-med|default show-hostname)|timers bgp 3 9"
        only_with: [frr defaults datacenter]
      - match: "bgp (?:default ipv4-unicast|network import-check|fast-external-failover|client-to-client reflection|suppress-duplicates|hard-administrative-reset|graceful-restart notification)"
      - match: "bgp (?:default local-preference 100|default subgroup-pkt-queue-max 40|listen limit 100|conditional-advertisement timer 60)"
      - match: "bgp graceful-restart (?:restart-time 120|stalepath-time 360|select-defer-time 360|rib-stale-time 500)"
      - match: 'neighbor \S+ (?:port 179|ebgp-multihop 1)'
    negations:
      - {
          match: '(neighbor \S+ (?:remote-as|peer-group|ttl-security|local-role) .+|bgp bestpath med .+|coalesce-time .+|\S+-quanta .+)',
          to: "no $1",
        }
      - { match: '(neighbor \S+) interface(?: (?:v6only|peer-group|remote-as).*)?', to: "no $1" }
      - { match: "(bgp ebgp-requires-policy)", to: "no $1" }
    order:
      - 'bgp default (?:ipv[46]|l2vpn)-\S+|bgp (?:router-id|confederation)'
      - 'neighbor \S+ peer-group$'
      - 'neighbor (?:\S+ (?:peer-group|interface)|(?![\d.]+ |\S*:)\S+ remote-as)'
      # A group whose other members have no AS refuses a peer that has one already.
      - 'neighbor \S+ remote-as'
      - "..."
      - address-family
      - bgp listen
    # A peer cannot leave its group, but only be made again. A default changes how each peer's families are shown.
    remove_first:
      ['neighbor \S+ peer-group \S+', 'no bgp default ipv4-unicast|bgp default (?:ipv[46]|l2vpn)-\S+']
    effects:
      - match: "no (?<line>bgp (?:log-neighbor-changes|deterministic-med|default show-hostname))"
        when: [frr defaults datacenter]
        instead: true
        shows: ["no {line}"]
      - match: no bgp ebgp-requires-policy
        when: [frr defaults datacenter]
        instead: true
        hides: [bgp ebgp-requires-policy]

      # A peer keeps its families when the default changes.
      - match: 'bgp default (?<afi>ipv[46]|l2vpn)-(?<safi>\S+)'
        in: ["address-family {afi} {safi}"]
        opens: true
        when:
          [
            &any_peer 'neighbor (?<peer>\S+) (?:remote-as \S+|peer-group|interface(?: v6only)?(?: remote-as \S+)?)',
          ]
        when_not:
          [&is_member 'neighbor {peer} (?:interface (?:v6only )?)?peer-group \S+', "neighbor {peer} activate"]
        shows: ["no neighbor {peer} activate"]
      - match: 'bgp default (?<afi>ipv[46]|l2vpn)-(?<safi>\S+)'
        in: ["address-family {afi} {safi}"]
        each: 'neighbor (?<peer>\S+) activate'
        when_not: [*is_member]
        hides: ["neighbor {peer} activate"]
      - match: 'no bgp default (?<afi>ipv[46]|l2vpn)-(?<safi>\S+)'
        in: ["address-family {afi} {safi}"]
        opens: true
        when: [*any_peer]
        when_not: [*is_member, "no neighbor {peer} activate"]
        shows: ["neighbor {peer} activate"]
      - match: 'no bgp default (?<afi>ipv[46]|l2vpn)-(?<safi>\S+)'
        in: ["address-family {afi} {safi}"]
        each: 'no neighbor (?<peer>\S+) activate'
        when_not: [*is_member]
        hides: ["no neighbor {peer} activate"]

      # An unnumbered peer's line has its group or else its AS.
      - match: 'neighbor (?<peer>\S+) interface(?<only> v6only)? remote-as (?<as>\S+)'
        each: 'neighbor {peer} interface(?: v6only)? peer-group (?<group>\S+)'
        instead: true
        then: ["neighbor {peer} interface{only} peer-group {group}", "neighbor {peer} remote-as {as}"]
      - match: 'neighbor (?<peer>\S+) interface(?<only> v6only)? peer-group (?<group>\S+)'
        each: 'neighbor {peer} interface(?: v6only)? remote-as (?<as>\S+)'
        instead: true
        shows: ["neighbor {peer} interface{only} peer-group {group}", "neighbor {peer} remote-as {as}"]
      - match: 'neighbor (?<peer>\S+) interface(?<only> v6only)?'
        each: "neighbor {peer} interface(?: v6only)?(?<rest> (?:peer-group|remote-as) .+)"
        instead: true
        shows: ["neighbor {peer} interface{only}{rest}"]
      - match: 'neighbor (?<peer>\S+) (?<rest>(?:peer-group|remote-as) \S+)'
        each: 'neighbor {peer} interface(?<only> v6only)?(?: remote-as \S+)?'
        instead: true
        then: ["neighbor {peer} interface{only} {rest}"]
      - match: 'neighbor (?<peer>\S+) peer-group (?<group>\S+)'
        each: "neighbor {peer} interface(?<only> v6only)? peer-group {group}"
        instead: true
      - match: 'no neighbor (?<peer>\S+) remote-as \S+'
        each: 'neighbor {peer} interface(?<only> v6only)? remote-as \S+'
        instead: true
        shows: ["neighbor {peer} interface{only}"]
      - match: 'neighbor (?<peer>\S+) interface(?: v6only)?(?: remote-as \S+)?'
        blocked_by: ['neighbor {peer} interface(?: v6only)? peer-group \S+']
      - match: 'neighbor (?<peer>\S+) interface(?: v6only)?(?: peer-group \S+)?'
        blocked_by: ['neighbor {peer} interface(?: v6only)? (?:peer-group|remote-as) \S+']
      - match: '(?:no )?neighbor (?<peer>\S+) capability extended-nexthop'
        each: "neighbor {peer} interface(?: (?:v6only|peer-group|remote-as).*)?"
        instead: true

      # A new member takes its group's AS, families and hop counts.
      - match: &joins 'neighbor (?<peer>\S+) (?:interface (?:v6only )?)?peer-group (?<group>\S+)'
        each: 'neighbor {group} remote-as \S+'
        hides: ["neighbor {peer} remote-as .+"]
      - {
          match: *joins,
          each: "neighbor {group} ebgp-multihop .+",
          hides: ["neighbor {peer} ebgp-multihop .+"],
        }
      - match: *joins
        each: "neighbor {peer} ttl-security .+"
        within: [&own_as 'router bgp (?<own>\d+).*']
        when_not:
          [
            "neighbor {group} (?:ttl-security|ebgp-multihop) .+",
            &is_internal "neighbor {peer} (?:interface (?:v6only )?)?remote-as (?:internal|{own})",
            "neighbor {group} remote-as (?:internal|{own})",
            "neighbor {peer} interface.*",
          ]
        shows: ["neighbor {peer} ebgp-multihop 255"]
      - {
          match: *joins,
          hides: ["neighbor {peer} ttl-security .+"],
          blocked_by: ['neighbor {group} remote-as \S+'],
        }
      # A group that has a member with no AS refuses a peer that has one already.
      - match: 'neighbor (?<peer>[\d.]+|\S*:\S*) peer-group (?<group>\S+)'
        when: ['neighbor (?<member>\S+) (?:interface (?:v6only )?)?peer-group {group}']
        when_not: ["neighbor {member} remote-as .+", "neighbor {group} remote-as .+"]
        retypes: ['neighbor {peer} remote-as \S+']
      - { match: *joins, in: ["address-family .+"], hides: ["(?:no )?neighbor {peer} activate"] }
      - match: 'neighbor (?<group>\S+) (?<setting>remote-as|ebgp-multihop|ttl-security) .+'
        when:
          [
            "neighbor {group} peer-group",
            &each_member 'neighbor (?<member>\S+) (?:interface (?:v6only )?)?peer-group {group}',
          ]
        hides: ["neighbor {member} {setting} .+"]
      - match: &unsets_hops 'no neighbor (?<group>\S+) (?<setting>ebgp-multihop|ttl-security)(?: .+)?'
        when: ["neighbor {group} peer-group", *each_member]
        hides: ["neighbor {member} {setting} .+"]
      # It does so to the members even if the group has no such line.
      - match: *unsets_hops
        when: ["neighbor {group} peer-group", *each_member]
        when_not: ["neighbor {group} {setting} .+"]
        instead: true
        hides: ["neighbor {member} {setting} .+"]
      - match: 'neighbor (?<peer>\S+) (?<line>(?:ebgp-multihop|ttl-security) .+)'
        when:
          [
            &its_group 'neighbor {peer} (?:interface (?:v6only )?)?peer-group (?<group>\S+)',
            "neighbor {group} {line}",
          ]
        instead: true
        shows: ["neighbor {peer} {line}"]
        hides: ["neighbor {peer} {line}"]
      - match: 'neighbor (?<peer>\S+) remote-as \S+'
        when: [*its_group]
        blocked_by: ['neighbor {group} remote-as \S+']
      # An address names no group, so its removal need not look through all peers.
      - match: 'no neighbor (?!\d+(?:\.\d+){3}(?: |$)|[\da-f]*:[\da-f]*:)(?<group>\S+)(?: peer-group| remote-as \S+)?'
        each: *each_member
        then: ["no neighbor {member}"]
      - match: 'no neighbor (?<group>\S+)(?: peer-group)?'
        hides: ['bgp listen range \S+ peer-group {group}']
      - { match: 'bgp listen range (?<range>\S+) .+', blocked_by: ["bgp listen range {range} .+"] }

      # What is only for internal peers, or only for external ones, goes when a peer changes sides.
      - match: 'neighbor (?<peer>\S+) ebgp-multihop .+'
        within: [*own_as]
        each: *is_internal
        instead: true
      - match: 'neighbor (?<member>\S+) ebgp-multihop .+'
        within: [*own_as]
        when: ['neighbor {member} peer-group (?<peer>\S+)', *is_internal]
        instead: true
      - match: 'neighbor (?<group>\S+) ebgp-multihop .+'
        within: [*own_as]
        when:
          [
            "neighbor {group} peer-group",
            'neighbor (?<peer>\S+) (?:interface (?:v6only )?)?peer-group {group}',
            *is_internal,
          ]
        instead: true
      - match: &gets_as 'neighbor (?<peer>\S+) (?:interface (?:v6only )?)?remote-as \S+'
        within: [*own_as]
        each: *is_internal
        hides: ["neighbor {peer} (?:ebgp-multihop|local-as) .+"]
      - match: *gets_as
        within: [*own_as]
        in: ["address-family .+"]
        when_not: [*is_internal]
        hides: ["neighbor {peer} route-reflector-client"]
      - match: 'neighbor (?<peer>\S+) remote-as \S+'
        within: [*own_as]
        when:
          [
            "neighbor {peer} peer-group",
            *is_internal,
            &its_member 'neighbor (?<member>\S+) (?:interface (?:v6only )?)?peer-group {peer}',
          ]
        hides: ["neighbor {member} (?:ebgp-multihop|local-as) .+"]
      - match: 'neighbor (?<peer>\S+) remote-as \S+'
        within: [*own_as]
        in: ["address-family .+"]
        when: ["neighbor {peer} peer-group", *its_member]
        when_not: [*is_internal]
        hides: ["neighbor {member} route-reflector-client"]
      - match: 'neighbor (?<peer>\S+) (?:interface (?:v6only )?)?remote-as \S+'
        in: ["address-family .+"]
        blocked_by: ["neighbor {peer} (?:as-override|remove-private-AS.*)"]
      - { match: 'neighbor (?<peer>\S+) ebgp-multihop .+', blocked_by: ["neighbor {peer} ttl-security .+"] }
      - { match: 'neighbor (?<peer>\S+) ttl-security .+', blocked_by: ["neighbor {peer} ebgp-multihop .+"] }

      - { match: 'neighbor (?<peer>\S+) bfd .+', shows: ["neighbor {peer} bfd"] }
      - { match: 'no neighbor (?<peer>\S+) bfd', hides: ["neighbor {peer} bfd .+"] }
      - {
          match: 'neighbor (?<peer>\S+) shutdown',
          each: "neighbor {peer} shutdown message .+",
          instead: true,
        }
      - { match: 'neighbor (?<peer>\S+) shutdown', blocked_by: ["neighbor {peer} shutdown message .+"] }
  family:
    closer: exit-address-family
    hidden_if_empty: true
    keywords:
      - "neighbor * activate|route-map|route-reflector-client|route-server-client|prefix-list|filter-list|next-hop-self|soft-reconfiguration|default-originate|send-community|maximum-prefix|maximum-prefix-out|allowas-in|weight"
      - "redistribute connected|static|kernel|ospf|ospf6"
      - "network|aggregate-address|maximum-paths"
    rewrites:
      - { match: '^(neighbor \S+ allowas-in) 3$', to: "$1" }
      - { match: '^(neighbor \S+ maximum-prefix \d+) 75(?= |$)', to: "$1" }
      - { match: '^(neighbor \S+ next-hop-self) all$', to: "$1 force" }
      - { match: '^(neighbor \S+ send-community) standard$', to: "$1" }
      - { match: '^(neighbor \S+ attribute-unchanged)$', to: "$1 as-path next-hop med" }
      - { match: '^(redistribute .*?)( route-map \S+)( metric \d+)', to: "$1$3$2" }
      - { match: "^(aggregate-address .*) summary-only as-set", to: "$1 as-set summary-only" }
      - { match: "^route-target(?= vpn)", to: rt }
    opens: [{ match: 'vni \d+', context: vni }]
    single:
      - '(?:network|aggregate-address) [\da-f.:]+/\d+(?! rd )|redistribute (?:(?:ospf|table) \d+|\S+)|maximum-paths(?: ibgp)?'
      - '(neighbor \S+ (?:route-map|prefix-list|filter-list|distribute-list)) \S+ (in|out)'
      - '(neighbor \S+ addpath-tx)-\S+|(neighbor \S+ remove-private-AS).*'
      - 'neighbor \S+ (?:maximum-prefix|maximum-prefix-out|weight|allowas-in|default-originate|unsuppress-map|advertise-map|soo|attribute-unchanged|capability orf)'
      - 'neighbor \S+ (?:next-hop-self(?: force)?|route-reflector-client|route-server-client|soft-reconfiguration inbound|as-override|disable-addpath-rx|nexthop-local unchanged)'
      - "table-map|distance bgp|bgp dampening|(?:rd|label|nexthop|sid) vpn export|route-map vpn (?:import|export)|rt vpn (?:import|export|both)|(?:import|export) vpn|import vrf route-map"
      - "advertise-all-vni|advertise-default-gw|advertise-svi-ip|advertise ipv[46] unicast|rd"
    shows_no: ['neighbor \S+ (?:activate|send-community(?: \S+)?)']
    defaults: [{ match: distance bgp 20 200 200 }]
    many: ['import vrf (?!route-map )\S+']
    derived: ['neighbor \S+ activate']
    other: ["network|advertise|import|export|rt|route-target|label|distance"]
    always_shown:
      - 'network|aggregate-address|redistribute|neighbor \S+ (?:route-map|prefix-list|filter-list|maximum-prefix|default-originate|route-reflector-client)'
    negations:
      - {
          match: '(neighbor \S+ (?:activate|advertise-map .+|unsuppress-map .+|capability orf .+)|table-map .+|network .+)',
          to: "no $1",
        }
    # A peer has its policy before it is activated.
    order: ["...", 'neighbor [^\d:][^ :]* activate', 'neighbor \S+ activate']
    effects:
      # Only what differs from the group, or else from the default, is shown.
      - match: &activates '(?<no>no )?neighbor (?<peer>\S+) activate'
        when: [*its_group, "neighbor {group} activate"]
        instead: true
        shows: &shows_activation ["{no}neighbor {peer} activate"]
        hides: &is_active ["neighbor {peer} activate"]
      - match: *activates
        when: [*its_group, "no neighbor {group} activate"]
        instead: true
        shows: *shows_activation
        hides: &is_inactive ["no neighbor {peer} activate"]
      - match: *activates
        within: ['address-family (?<afi>\S+) (?<safi>\S+)']
        when: ["bgp default {afi}-{safi}"]
        instead: true
        shows: *shows_activation
        hides: *is_active
      - match: *activates
        within: [address-family ipv4 unicast]
        when: ["neighbor {peer} .+"]
        when_not: [no bgp default ipv4-unicast]
        instead: true
        shows: *shows_activation
        hides: *is_active
      - { match: *activates, instead: true, shows: *shows_activation, hides: *is_inactive }
      - match: '(?:no )?neighbor (?<group>\S+) activate'
        when: ["neighbor {group} peer-group", *each_member]
        hides: ["(?:no )?neighbor {member} activate"]

      # All three kinds of community are sent, unless they are negated. "all" is shown for the three together.
      - {
          match: 'no neighbor (?<peer>\S+) send-community.*',
          when_not: ["neighbor {peer} .+"],
          instead: true,
        }
      - match: '(?<no>no )?neighbor (?<peer>\S+) send-community both'
        instead: true
        then: ["{no}neighbor {peer} send-community", "{no}neighbor {peer} send-community extended"]
      - match: '(?<no>no )?neighbor (?<peer>\S+) send-community all'
        when: ["neighbor {peer} .+"]
        instead: true
        shows: ["{no}neighbor {peer} send-community all"]
        hides:
          [
            "neighbor {peer} send-community all",
            "(?:no )?neighbor {peer} send-community(?: extended| large)?",
          ]
      - match: 'no neighbor (?<peer>\S+) send-community(?: extended| large)?'
        each: "no neighbor {peer} send-community all"
        instead: true
      - match: 'neighbor (?<peer>\S+) send-community(?<kind> extended| large)?'
        each: "no neighbor {peer} send-community all"
        instead: true
        shows:
          - "no neighbor {peer} send-community"
          - "no neighbor {peer} send-community extended"
          - "no neighbor {peer} send-community large"
        hides: ["no neighbor {peer} send-community(?: all|{kind})"]
      - match: 'neighbor (?<peer>\S+) send-community(?<kind> extended| large)?'
        when: ["neighbor {peer} .+"]
        instead: true
        hides: ["no neighbor {peer} send-community{kind}"]
      - match: 'no neighbor (?<peer>\S+) send-community.*'
        when:
          - "no neighbor {peer} send-community"
          - "no neighbor {peer} send-community extended"
          - "no neighbor {peer} send-community large"
        shows: ["no neighbor {peer} send-community all"]
        hides: ["no neighbor {peer} send-community(?: extended| large)?"]
      - match: 'no neighbor (?<peer>\S+) send-community(?: extended| large)?'
        blocked_by: ["no neighbor {peer} send-community all"]

      - match: 'neighbor (?<peer>\S+) route-server-client'
        within: ["address-family ipv[46] .+"]
        when_not: ["neighbor {peer} attribute-unchanged .+", *is_member]
        shows: ["neighbor {peer} attribute-unchanged next-hop"]
      - {
          match: 'no neighbor (?<peer>\S+) route-server-client',
          hides: ["neighbor {peer} attribute-unchanged next-hop"],
        }

      # These keep the options that a new line leaves out.
      - match: 'redistribute (?<source>\S+)(?<metric> metric \d+)?(?<map> route-map \S+)?'
        each: 'redistribute {source}(?<old_metric> metric \d+)?(?<old_map> route-map \S+)?'
        instead: true
        shows: ["redistribute {source}{metric|old_metric}{map|old_map}"]
      - match: 'redistribute (?<source>\S+)(?: route-map \S+)?'
        blocked_by: ["redistribute {source} metric .+"]
      - match: 'redistribute (?<source>\S+)(?: metric \d+)?'
        blocked_by: ["redistribute {source}(?: .+)? route-map .+"]
      - match: 'neighbor (?<peer>\S+) remove-private-AS.*'
        blocked_by: ["neighbor {peer} remove-private-AS.*"]
      - {
          match: 'neighbor (?<peer>\S+) remove-private-AS',
          each: "neighbor {peer} remove-private-AS .+",
          instead: true,
        }
  ipv4_family:
    like: family
  vni:
    closer: exit-vni
    single: [rd]
    other: ["route-target|advertise-default-gw|advertise-svi-ip|advertise-subnet"]
