time:
  netntp.managed:
    - servers: {{ pillar.ntp.servers | json }}
