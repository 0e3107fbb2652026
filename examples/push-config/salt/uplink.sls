uplink:
  netconfig.managed:
    - template_name: salt://uplink.jinja
