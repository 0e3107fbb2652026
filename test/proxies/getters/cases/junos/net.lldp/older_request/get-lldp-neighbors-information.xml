<lldp-neighbors-information>
  <lldp-neighbor-information>
    <lldp-local-interface>ge-0/0/0.0</lldp-local-interface>
  </lldp-neighbor-information>
</lldp-neighbors-information>
