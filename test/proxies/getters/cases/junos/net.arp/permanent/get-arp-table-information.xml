<arp-table-information>
  <arp-table-entry>
    <mac-address>02:00:00:00:00:0a</mac-address>
    <ip-address>10.0.0.2</ip-address>
    <interface-name>irb.9</interface-name>
  </arp-table-entry>
</arp-table-information>
