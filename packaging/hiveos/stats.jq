# From /api/v1/summary to HiveOS's `stats`. Keep to jq 1.5.

# Where adit has no reading, HiveOS's own for the card at that address, or else 0.
def reading(own; $name):
  . as $device
  | own
    // (try ($system | fromjson | .[$name][.busids | index([$device.pci])] | tonumber) catch null)
    // 0
  | . + 0.5 | floor;

# One coin's members, whose names end in $suffix. HiveOS calls hardware errors invalid shares.
def coin($i; $suffix):
  .coins[$i] as $coin
  | [.devices[] | (.coins[$i].hashes_per_second // 0) / 1000] as $rates
  | [.devices[] | .coins[$i].hardware_errors // 0] as $errors
  | {
      total_khs: ($rates | add // 0),
      hs: $rates,
      hs_units: "khs",
      ar: [$coin.accepted, $coin.rejected + $coin.stale, ($errors | add // 0),
           ($errors | map(tostring) | join(";"))],
      algo: $coin.algorithm
    }
  | with_entries(.key += $suffix);

coin(0; "")
+ (if .coins[1] then coin(1; "2") else {} end)
+ {
    temp: [.devices[] | reading(.core_celsius; "temp")],
    fan: [.devices[] | reading(.fan_ratio | numbers * 100; "fan")],
    bus_numbers: [.devices[].pci_bus],
    uptime: (.uptime_seconds | floor),
    ver: .version
  }
