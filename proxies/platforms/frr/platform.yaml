# FRRouting, for an account whose SSH login lands in vtysh.
aliases: [frrouting, vtysh]
vendor: FRRouting

hostname: '\w[\w.@-]{0,254}'
modes:
  config:
    prompt: '{hostname}\([\w -]+\)#'
    leave: end
  privileged:
    prompt: "{hostname}#"
  user:
    prompt: "{hostname}>"
    enable: { command: enable, question: "[Pp]assword: ?$" }

on_open: [no terminal paginate]
probe: "!"
help_key: "?"

errors:
  - "^%(?! ?(Warning|WARNING))"
  - '^\w+ is not running$'
  - "^(Exiting: failed to connect|Warning: closing connection to)"
question: '(\?|[Yy](es)?/[Nn]o?[\])]:?|[Pp]assword:)$'
# vtysh pipes its output through more or less.
pagers:
  - { match: '^(--More--(\(\d+%\))?|:)$', send: " " }
  - { match: '^\(END\)$', send: q }

grains:
  version:
    command: show version
    match: '^FRRouting (\S+) \('
  hostname:
    command: show version
    match: '^FRRouting \S+ \(([^)]+)\)'
  interfaces:
    command: show interface vrf all brief
    match: '^(\S+)\s+(?:up|down)\s'
    type: list
