{% import_yaml "devices/r1.sls" as gate %}
{% if opts.id != "r1" %}
proxy:
  jump_hosts:
    - host: {{ gate.proxy.host }}
      port: {{ gate.proxy.port }}
      password: {{ gate.proxy.password | json }}
  {% if opts.id == "r2" %}
  algorithms: { kex: [+diffie-hellman-group14-sha1] }
  secret: example-enable-secret
  {% endif %}
{% endif %}
