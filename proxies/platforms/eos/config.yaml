# Arista EOS: a named configuration session.
kind: candidate
takes_lines: true

read:
  running: "show running-config | no-more | exclude ! Time:"
  startup: show startup-config
  candidate: show session-config
  header: '^(!.*|--- system:.*|\+\+\+ session:.*)$'
  whole: '(^|\n)end$'
save: { command: copy running-config startup-config, done: Copy completed successfully }

open: configure session {name}
inside: '\(config-s-'
discard: [abort]
locked: "[Ll]ock|pending"
# A session locks nothing, and its commit overwrites whatever was changed after it was opened.
sessions:
  list: show configuration sessions detail
  understood: Maximum number of
  open: '^[* ] *(?<name>\S+) +pending(?: +(?<user>\S+).*)? *$'
  remove: ["configure session {name}", abort]

typed:
  comment: "^(!(?!!)|#)"
  clear: rollback clean-config
  free_text:
    - start: '^(banner (login|motd)|comment|action bash|code( unit \S+)?)$'
      invitation: "'EOF'"
      end: EOF
  alias: '^alias (\S+)'
  # Configuration mode also runs every exec command, and those do not wait for the commit.
  negations: ["no", default]
  refuse: >-
    abort, agent * terminate, banner, bash, boot, cd, clear, cli, clock set, commit, configure, connect, copy, debug,
    delete, diff, dir, disable, do, enable, end, erase, exit, extension, format, install, locator-led, logout, mkdir,
    more, ping, pwd, python-shell, quit, reload, rename, reset, rmdir, rollback, run, scp,
    security pki certificate generate, security pki key generate, send, session peer-supervisor, show, sleep, ssh, start,
    tcpdump, telnet, test, traceroute, trigger on-demand, undebug, verify, watch, who, write, zerotouch
  allow:
    - "^(no|default) banner "
    - "^((no|default) )?(boot secret|enable (password|secret)|format ipfix|start limit)( |$)"
  invalid: "Invalid input|Incomplete|Ambiguous"
  # These need not be all: they only spare the device a question. None begins an exec command that is not refused above.
  words: >-
    aaa action address address-family aggregate-address alias area arp bfd bgp channel-group class class-map continue
    daemon delay deny description distance dns domain-id duplex encapsulation errdisable event-handler flowcontrol
    graceful-restart hostname idle-timeout interface ip ipv6 isis lacp link lldp load-interval local-interface log
    log-adjacency-changes logging mac management match max-lsa maximum-paths mlag mpls mtu name neighbor network ntp
    passive-interface peer-address peer-filter peer-link permit policy-map privilege protocol ptp qos radius-server rd
    redistribute reload-delay remark role route-map route-target router router-id seq server service service-policy set
    sflow shutdown snmp snmp-server spanning-tree speed state storm-control switchport tacacs-server tcp timers trace
    transceiver trunk username vlan vrf vrrp vxlan
  # None of these asks, or begins an exec command. `speed` is left out, since it asks before it splits a port.
  ahead:
    max_bytes: 2048
    notices: ["^! "]
    lines:
      - "(no )?(ip|ipv6) (route|routing|unicast-routing|name-server|host|community-list|extcommunity-list|as-path access-list)"
      - '(no )?(ip|ipv6) prefix-list \S+ (seq|permit|deny)'
      - "(no )?(ntp server|logging (host|vrf|source-interface|level)|snmp-server (contact|location)|dns domain)"
      - 'no (vlan \d[\d,-]*$|route-map|(ip|ipv6) (access-list|prefix-list)|interface (Vlan|Loopback|Port-Channel)\d+$)'
    sections:
      - start: 'interface (Ethernet|Port-Channel|Vlan|Loopback|Management|Vxlan|Tunnel) ?\d[\d/.]*'
        passes_up: true
        named_in_prompt: true
        lines:
          - '(no )?(description|shutdown|switchport|mtu|load-interval|channel-group|mlag|lacp|vrf \S+$|vxlan|vrrp|bfd|isis)'
          - "(no )?(spanning-tree|storm-control|lldp|sflow|qos|service-policy|encapsulation dot1q|logging event|snmp trap)"
          - "(no )?(ip|ipv6) (address|enable|access-group|helper-address|ospf|virtual-router|proxy-arp|nd|igmp)"
          - "(no )?(dot1x (pae|port-control|host-mode|authentication|reauthentication|reauthorization|timeout|mac)|poe (priority|limit|reboot|link|shutdown))"
          - "(no )?(pim ipv4|mpls (ip|ldp)|flow tracker|flowcontrol)"
      - start: 'vlan \d+'
        passes_up: true
        named_in_prompt: true
        lines: ["(no )?(name|state|trunk group)"]
      - start: 'vrf instance \S+'
        passes_up: true
        lines: ["(no )?(description|rd)"]
      - start: '(ip|ipv6) access-list (standard )?\S+'
        passes_up: true
        lines: ['(\d+ )?(permit|deny|remark)', 'no \d+$', "counters per-entry"]
      - start: '(ip|ipv6) prefix-list \S+'
        passes_up: true
        lines: ['(no )?seq \d+']
      - start: 'route-map \S+ (permit|deny) \d+'
        passes_up: true
        lines: ["(no )?(description|match|set|continue)"]
      - start: 'router ospf \d+( vrf \S+)?'
        lines: ["(no )?(router-id|network|area|passive-interface|redistribute|max-lsa)"]
      - start: 'router bgp [\d.]+'
        lines: &bgp
          - "(no )?(neighbor|network|aggregate-address|redistribute|router-id|maximum-paths|bgp|timers bgp|distance bgp|rd|route-target)"
        sections:
          - &family { start: "address-family (ipv4|ipv6|evpn)", lines: *bgp }
          - { start: 'vlan \d+', lines: ["(no )?(rd|route-target|redistribute)"] }
          - { start: 'vlan-aware-bundle \S+', lines: ["(no )?(rd|route-target|redistribute|vlan)"] }
          - { start: 'vrf \S+', lines: *bgp, sections: [*family] }

diff: { command: show session-config diffs, style: unified }
commit:
  command: commit
  warning: "^! "
timer:
  command: commit timer {hh:mm:ss}
  status: show configuration sessions detail
  pending:
    - 'Session with pending commit timer: *(\S+)'
    - '(\S+) +pendingCommitTimer'
  confirm: ["configure session {name} commit"]
  revert: ["configure session {name} abort"]
