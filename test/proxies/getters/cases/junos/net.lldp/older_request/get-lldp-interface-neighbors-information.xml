<lldp-neighbors-information>
  <lldp-neighbor-information>
    <lldp-remote-chassis-id>02:00:00:00:00:0a</lldp-remote-chassis-id>
    <lldp-remote-port-id>1</lldp-remote-port-id>
    <lldp-remote-system-capabilities-supported>WLAN Access Point Station Only</lldp-remote-system-capabilities-supported>
  </lldp-neighbor-information>
</lldp-neighbors-information>
