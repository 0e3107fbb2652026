site: paris
schedule:
  facts:
    function: net.facts
    minutes: 5
