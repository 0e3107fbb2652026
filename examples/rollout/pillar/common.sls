pair: {{ {'r1': 'lon', 'r2': 'lon', 'r4': 'ams', 'r5': 'ams'}.get(opts.id, opts.id) }}
ntp_server: 192.0.2.1
