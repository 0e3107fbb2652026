mine_interval: 30 # minutes
mine_functions:
  net.arp: []
  net.mac: []
  net.lldp: []
  net.ipaddrs: []
  net.interfaces: []
