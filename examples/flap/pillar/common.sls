{% if opts.id == "r1" %}
beacons:
  napalm:
    - net.interfaces: { GigabitEthernet1: { is_up: false } }
    - damping: 2 # polls in a row
    - interval: 0.5 # for the lab; give a real router 30 or more
{% endif %}
