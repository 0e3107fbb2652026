<multi-routing-engine-results>
  <multi-routing-engine-item>
    <system-uptime-information>
      <system-booted-time>
        <time-length junos:seconds="600">00:10:00</time-length>
      </system-booted-time>
    </system-uptime-information>
  </multi-routing-engine-item>
</multi-routing-engine-results>
