<configuration>
  <system>
    <domain-name>example.net</domain-name>
  </system>
</configuration>
