<configuration>
  <system>
    <ntp>
      <server>
        <name>10.0.0.5</name>
      </server>
      <server inactive="inactive">
        <name>10.0.0.6</name>
      </server>
    </ntp>
  </system>
</configuration>
