# Cisco IOS XR: a private candidate, under an exclusive lock.
# It has no timer here: only the configuration session that made a trial commit can confirm it.
kind: candidate

read:
  running: show running-config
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
    abort, admin, banner, clear, commit, configure, describe, do, end, exit, load, pwd, quit, replace, rollback,
    run, save, show
  allow: ["^no banner ", "^(no )?(desc|descr|descri) "]

diff:
  command: show commit changes diff
  for_replace: show configuration changes diff
  style: marked
commit:
  command: commit
  for_replace: commit replace
  comment: comment {comment}
  answers:
    - { match: 'Do you wish to proceed\? ?\[no\]: ?$', send: "yes" }
    - { match: 'Confirm\? ?\[y/n\] ?\[confirm\] ?$', send: "" }
  empty: No configuration changes to commit
  explain: show configuration failed
