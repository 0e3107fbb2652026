# VyOS 1.2 and later: a private candidate, with no lock. Its command line is bash.
kind: candidate

read:
  running: show configuration commands | no-more
  startup: vyos-config-to-commands /config/config.boot
  # Each release has another form for "compare", and "show | commands" cannot read the marks on changed lines.
  candidate: cli-shell-api showCfg --show-working-only | vyos-config-to-commands
  prefix: "run "
  unprefixed: ^(?!show )
  header: "^(?!)"
  trailer: '^\[edit\]$'
  whole: "^set "
# Later releases save without a word.
save: { command: save, in_candidate: true, done: '^(\s*Saving configuration to [^\n]*)?(\s*Done)?\s*$' }

open: configure
inside: "#$"
discard: [exit discard]
locked: "locked"
exclusive: false

typed:
  comment: "^#"
  needs: '(^|\n)set system '
  # Not `system`: outside configuration mode, `set system image` and `delete system image` are commands.
  ahead:
    max_bytes: 2048
    notices: ["^Nothing to delete"]
    lines: ["(set|delete) (interfaces|protocols|policy|firewall|nat|vrf|qos|high-availability|service)"]

commit:
  command: commit
  comment: comment '{comment}'
  answers: [{ match: 'Proceed ?\? \[Y/n\] ?$', send: "y" }]
  failed: '(^|\n)\s*(Commit failed|\[\[.*\]\] failed|Configuration system temporarily locked|Another confirm is pending)'
  empty: No configuration changes to commit
  routine: '^(commit-confirm will automatically reload|(after commit completes, )?unless changes are confirmed|Proceed ?\?|Initialized commit-confirm|Configuration path: \[.*\] already exists$)'
  hashes:
    typed: "^(set system login user \\S+ authentication) plaintext-password (?!'')"
    stored: "$1 encrypted-password "
timer:
  command: commit-confirm {minutes}
  needs:
    - match: "^set system config-management commit-confirm action '?reload'?$"
      otherwise: >-
        revert_in is refused, since VyOS may reboot when its timer runs out. On 1.5 or later, first commit
        "set system config-management commit-confirm action reload". Earlier releases always reboot
    # It reverts to its newest archived revision, which without this is an old one, or none.
    - match: "^set system config-management commit-revisions '?[1-9]"
      otherwise: >-
        revert_in is refused, since VyOS keeps no revision to go back to. First commit
        "set system config-management commit-revisions 100"
  starts_first: true
  status: systemctl is-active commit-confirm.timer | cat - /tmp/commit-rev-entry
  pending: ['^active\n\|\d+\|[^|]*\|[^|]*\|([^|]*)\|', '^active\b()']
  in_candidate: true
  confirm: [confirm]
  revert: [rollback-soft 0, commit, confirm]
