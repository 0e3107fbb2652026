# Cisco IOS XR: a private candidate, under an exclusive lock.
kind: candidate

read:
  running: show running-config
  # Its diffs can be wrongly empty, or mark lines that do not change.
  candidate: show configuration merge
  candidate_for_replace: show configuration
  prefix: "do "
  header: '^(\w{3} \w{3} +\d+ \d\d:\d\d:\d\d.*|(!! )?Building configuration.*|!!.*|% No such configuration item.*)$'
  whole: '(^|\n)end$'

open: configure exclusive
inside: '\(config[^)]*\)#$'
discard: [abort]
locked: "exclusive mode|locked"

typed:
  comment: "^!"
  clear: clear
  free_text:
    - start: '^banner [\w-]+ (?<delimiter>\S)'
  blocks:
    - {
        start: '^(route-policy|(prefix|as-path|(large-)?community|rd|tag|extcommunity|esi|etag|mac|ospf-area)-set( \w+)?|policy-global)( [^ (]+(\(.*\))?)?$',
        end: "^end-(policy|set|global)$",
      }
  alias: '^alias (?:config )?(?!exec )(\S+)'
  negations: ["no"]
  refuse: >-
    abort, banner, clear, commit, describe, do, end, exit, pwd, quit, save, show
  refuse_at_top: admin, configure, load, replace, rollback, run
  allow: ["^no banner ", "^(no )?(desc|descr|descri) "]
  ahead:
    notices: ["^% WARNING: Policy object .* exists! Reconfiguring it"]
    lines: ["(no )?(domain (name|name-server)|snmp-server (contact|location))"]
    sections:
      - start: 'interface [A-Za-z-]+\d[\w/.]*( l2transport)?'
        lines:
          - "(no )?(description|shutdown|mtu|bandwidth|load-interval|bundle id|encapsulation dot1q|rewrite ingress|service-policy|vrf)"
          - "(no )?(ipv4|ipv6) (address|enable|access-group|mtu)"
      - start: '(ipv4|ipv6) (access-list|prefix-list) \S+'
        lines: ['\d+ (permit|deny|remark)', 'no \d+$']
      - start: 'prefix-set \S+'
        lines: ['(\d+(\.\d+){3}|[\da-f]*:[\da-f:]*)/\d+,?']
      - start: router static
        sections:
          - start: "address-family (ipv4|ipv6) unicast"
            lines: ['(no )?(\d+(\.\d+){3}|[\da-f]*:[\da-f:]*)/\d+']
      - start: 'router bgp [\d.]+'
        lines: ["bgp router-id"]
        sections:
          - start: 'neighbor [\da-f.:]+'
            lines: ["(no )?(remote-as|description|update-source|use|shutdown|ebgp-multihop|bfd)"]
            sections:
              - start: "address-family (ipv4|ipv6|vpnv4|vpnv6) unicast"
                passes_up: true
                lines:
                  [
                    '(no )?(route-policy \S+ (in|out)$|maximum-prefix|next-hop-self|route-reflector-client|soft-reconfiguration)',
                  ]

diff:
  command: show commit changes diff
  for_replace: show configuration changes diff
  style: marked
commit:
  command: commit
  for_replace: commit replace
  comment: comment {comment}
  comment_length: 60
  answers:
    - { match: 'Do you wish to proceed\? ?\[no\]: ?$', send: "yes" }
    - { match: 'Confirm\? ?\[y/n\] ?\[confirm\] ?$', send: "" }
  empty: No configuration changes to commit
  routine: '^(This commit will replace|operation can be service|Do you wish to proceed|yes$|% WARNING: Policy object .* exists!|current definition\. Use abort)'
  explain: show configuration failed
# Only the configuration session that made a trial commit can confirm it. Leaving that session reverts it.
timer:
  command: commit confirmed {seconds}
  for_replace: commit replace confirmed {seconds}
  min_seconds: 30
  max_seconds: 65535
  holds_session: true
  status: show configuration sessions detail
  pending: "Client: +commit-confirm"
  confirm: [commit]
  done: Confirming commit for trial session
  revert: [end]
  answers: [{ match: 'Do you wish to exit\? ?\[no\]: ?$', send: "yes" }]
