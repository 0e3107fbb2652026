# Arista EOS: a named configuration session.
kind: candidate
takes_lines: true

read:
  running: "show running-config | no-more | exclude ! Time:"
  startup: show startup-config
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
  comment: "^!(?!!)"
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
    - "^((no|default) )?(enable (password|secret)|format ipfix|log )"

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
