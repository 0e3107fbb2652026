reopen:
  local.net.load_template:
    - tgt: {{ data.id }}
    - args:
        - template_name: salt://reopen.jinja
        - port: {{ data.name }}
