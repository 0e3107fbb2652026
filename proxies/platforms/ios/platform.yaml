# Cisco IOS and IOS XE.
aliases: [iosxe, cisco_ios, cisco_xe, cisco_ios_ssh, cisco_xe_ssh]
vendor: Cisco

hostname: '\w[\w.@/:+-]{0,62}'
modes:
  # Submodes have many names, such as (config-if), (dhcp-config), (ca-trustpoint) and (cfg-call-home).
  config:
    prompt: '{hostname}(\([\w-]+\))?\((?!maint|boot|diag|standby|recovery)[\w./:+ -]+\)(\([\w-]+\))?#'
    shortens_name: true
    leave: end
  privileged:
    prompt: '{hostname}(\([\w-]+\))?#'
  user:
    prompt: '{hostname}(\([\w-]+\))?>'
    enable: { command: enable, question: "[Pp]assword: ?$" }

on_open: [terminal length 0, terminal width 511]
probe: "!"
help_key: "?"

errors:
  # Any line that starts with "%", but for log messages, warnings and progress reports.
  - '^\s*%(?![A-Z0-9_-]+-\d-\w+:| ?(Warning|WARNING|NOTE|Note|Generating|The key modulus))%? ?[A-Za-z]'
  - "^(Command authorization failed|Command rejected|Line has invalid autocommand|ERROR:)"
question: '(\[confirm\]|\?|\]:|[Yy](es)?/[Nn]o?[\])]:?|([Pp]assword|[Uu]sername):)$'
greetings:
  - { match: "[Pp]ress (any key|RETURN|[Ee]nter)", send: "\n" }
pagers:
  - { match: "^ ?--More-- ?$", send: " " }

# An optional sequence number, the date or the uptime, then the message's code.
log_line: '(\d{6}: )?([*.]?[A-Z][a-z]{2} [ \d]?\d (\d{4} )?\d\d:\d\d:\d\d(\.\d{3})?( [A-Za-z]{1,7})?|\d\d:\d\d:\d\d|\d{1,3}[ywd]\d\d?[wdh]): %[A-Z0-9_-]+-\d-\w+:'
prints_log: '^\s*(do +)?(sh\w* .*\b(log|tech|hist|event|context|crash)|mor)'

grains:
  version:
    command: show version
    match:
      - '^Cisco IOS Software(?: \[[^\]]+\])?, (.*Version .+)'
      - '^IOS \(tm\) (.*Version .+)'
      - "^Cisco IOS[ -]XE Software, (.*Version .+)"
  model:
    command: show version
    match: ['^[Cc]isco (\S+) .*bytes of (?:physical )?memory', '^Model [Nn]umber\s*: (\S+)']
    optional: true
  serial:
    command: show version
    match: ['^Processor board ID ([^\s,]+)', '^System [Ss]erial [Nn]umber\s*: (\S+)']
    optional: true
  hostname:
    command: show version
    match: '^\s*(\S+) uptime is '
  uptime:
    command: show version
    match: '^\s*\S+ uptime is (.+)'
    type: duration
  interfaces:
    command: show ip interface brief
    # A long name can run into the next column.
    match: '^([A-Za-z]\S*?)\s*(?:unassigned|(?<=\s)\d+\.\d+\.\d+\.\d+)\s+(?:YES|NO)\s'
    type: list
