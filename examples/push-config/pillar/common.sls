circuit: 0042
ntp:
  servers: [192.0.2.1, 192.0.2.2]
