# VyOS.
aliases: [vyatta_vyos, brocade_vyos, vyos_ssh, vyatta_vyos_ssh, brocade_vyos_ssh, vyos_vyos]
vendor: VyOS
textfsm_platform: vyatta_vyos
detect: { command: show version, match: "^Version: +VyOS " }

hostname: '\w[\w.-]{0,254}'
modes:
  # A VRF or a namespace may follow the name.
  operational:
    prompt: '[\w.@\\-]+@{hostname}(\([\w:.-]+\)|:[\w.()-]+)*:[~/]\S*\$'
  config:
    prompt: '[\w.@\\-]+@{hostname}(\([\w:.-]+\)|:[\w.()-]+)*#'
    leave: exit discard
    take_over: exit
    # Nothing takes effect before a commit. A word is plain, or in single quotes, where the shell reads nothing.
    changes:
      - >-
        ^(?!(set|delete) [a-z][\w-]*( [\w.:@/+,=%-]+| '[^']*')*$|exit discard$|run show configuration commands \| no-more$|cli-shell-api showCfg --show-working-only \| vyos-config-to-commands$|systemctl is-active commit-confirm\.timer \| cat - /tmp/commit-rev-entry$)
above_prompt: '^\[edit( .*)?\]$'

redraw_key: "\f"
on_open: [set terminal length 0, set terminal width 511]
probe: "#"
help_key: "?"
quote_key: "\x16"
moves:
  - '^(run +)?(connect|force +(vrf|netns)|su|sudo +(su|-[is]))(\s|$)'

# It is a Unix shell, so what follows a show command matters too.
changes:
  - '^(?!(show|ping|traceroute|set terminal|exit)(\s|$)|#|configure$|cat /proc/uptime \| awk ''\{print \$1\}''$|vyos-config-to-commands /config/config\.boot$|systemctl is-active commit-confirm\.timer )'
  - '[;&`<>]|\$(?!1\}''$)|\|(?!\s*(no-more|more|match|no-match|count|grep|head|tail|commands|json|strip-private)\b| cat - /tmp/commit-rev-entry$| awk ''\{print \$1\}''$)'

errors:
  - '^\s*(Invalid command|Incomplete command|Ambiguous command|Set failed|Delete failed|Commit failed|Error:|ERROR:)'
  # A `set` of what is there already succeeds.
  - '^\s*Configuration path:(?!.*\] already exists\s*$)'
  - "^-?v?bash: "
question: '(\[confirm\]|\?|\]:|[Yy](es)?[/,][Nn]o?[\])]\??:?( +\[\w*\])?|\? +[\[(]\w*[\])]:?|([Pp]assword|[Uu]sername):)$'
# Output goes through less.
pagers:
  - { match: "^:$", send: " " }
  - { match: '^\(END\)$', send: q }

grains:
  version:
    command: show version
    match: '^Version: +(?:VyOS +)?(\S+)'
  model:
    command: show version
    match: "^(?:Hardware|HW) model: +(.+)"
    optional: true
  serial:
    command: show version
    match: "^(?:Hardware|HW) S/N: +(.+)"
    optional: true

backup:
  commands: [show configuration commands | no-more]
  # VyOS marks no end, and sorts "system" near it.
  partial: ["^(?!set |comment |#)[A-Z].*(rror|denied|Message from|message from)"]
  contains: ["^set system "]

reboot:
  command: reboot
  answers:
    - { match: 'Are you sure you want to reboot this system\? \[y/N\]$', send: "y" }
    - { match: 'Proceed with reboot\? \(Yes/No\) \[No\]$', send: "Yes" }
  uptime:
    command: show system uptime
    match:
      - '^Uptime: (?=\d)(?:(?<years>\d+)y ?)?(?:(?<weeks>\d+)w ?)?(?:(?<days>\d+)d ?)?(?:(?<hours>\d+)h ?)?(?:(?<minutes>\d+)m ?)?(?:(?<seconds>\d+)s)?$'
      # Before 1.4 it is the output of uptime(1).
      - ' up +(?:(?<days>\d+) days?, +)?(?:(?<hours>\d+):)?(?<minutes>\d+)(?: min)?,'
  startup: {}
  refuse_if:
    - command: systemctl is-active commit-confirm.timer | cat - /tmp/commit-rev-entry
      match: "^active"
      why: a commit is waiting to be confirmed
