snmp:
  community: !file community
