{% set uplink = {'ios': 'GigabitEthernet1', 'eos': 'Ethernet1'}[grains.os] %}
- get_facts:
    hostname: "^{{ opts.id }}$"
    uptime: ">600"
- get_interfaces:
    {{ uplink }}:
      is_up: true
      mtu: ">=1500"
