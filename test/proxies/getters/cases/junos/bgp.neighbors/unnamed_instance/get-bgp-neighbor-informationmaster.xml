<bgp-information xmlns="http://xml.juniper.net/junos/21.4R3/junos-routing">
</bgp-information>
