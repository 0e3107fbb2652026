schedule:
  backup:
    function: net.backup
    minutes: 60
    splay: 300
