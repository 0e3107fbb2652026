proxy:
  connect_timeout: 5
