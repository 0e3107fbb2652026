<chassis-inventory>
  <chassis>
    <serial-number>PE1</serial-number>
  </chassis>
</chassis-inventory>
