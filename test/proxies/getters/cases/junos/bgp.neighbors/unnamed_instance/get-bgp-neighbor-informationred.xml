<bgp-information xmlns="http://xml.juniper.net/junos/21.4R3/junos-routing">
  <bgp-peer>
    <peer-address>10.0.0.2+5000</peer-address>
    <peer-as>65002</peer-as>
    <local-address>10.0.0.1+179</local-address>
    <local-as>65001</local-as>
    <peer-state>Established</peer-state>
    <bgp-option-information>
      <export-policy>A B</export-policy>
      <bgp-options>Multipath</bgp-options>
    </bgp-option-information>
  </bgp-peer>
</bgp-information>
