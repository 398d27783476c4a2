# Not run on hardware.
name: intel-gaudi2
title: Intel Gaudi 2
default: true

match:
  # hl-smi gives the card's model, and the node's label the chip's type.
  product: '(?i)^(HL-225|GAUDI2)[A-Z]?$'

knownAnswer:
  prompt: What is the capital of France? Answer in one word.
  answers: [Paris]

longStream:
  prompt: Write a very long story about a lighthouse keeper, in many chapters.
  tokens: 1500

limits:
  ready: 5m
  prewarm: 40m
  coldStart: 12m
  scaleOut: 15m
  scaleDown: 6m
  request: 2m
  drain: 3m
  exit: 30s

tool:
  command: [hl-smi, -Q, 'name,serial,bus_id,driver_version,memory.total,memory.used,utilization.aip', -f, csv]
  parser: regex
  patterns:
    # Each row is a device, and each pattern skips the columns before its own.
    device: '(?m)^HL-'
    product: '^([^,\n]+),'
    # The PCI address after the serial number shows that the columns are in the command's order.
    id: '^[^,\n]+,([^,\n]+), *[0-9A-Fa-f]{4}:'
    busID: '^(?:[^,\n]*,){2}([^,\n]+)'
    driver: '(?m)^HL-(?:[^,\n]*,){3}([^,\n]+)'
    memory: '^(?:[^,\n]*,){4}([^,\n]+)'
    memoryUsed: '^(?:[^,\n]*,){5}([^,\n]+)'
    load: '^(?:[^,\n]*,){6}([^,\n]+)'

identity:
  sources: [pod-status, tool]
  draDriver: gaudi.intel.com
  draAttribute: serial
  ids:
    # The device plugin names a card by its serial number.
    - pattern: '^(?P<physical>[0-9A-Za-z]+)$'

pluginPods:
  - {selector: name=habanalabs-device-plugin-ds, container: habanalabs-device-plugin-ctr}

host:
  deviceFiles: ['/sys/bus/pci/devices/{bus}/accel/*']
  remedy: run `sudo modprobe habanalabs`

nodeLabels:
  # Not habana.ai/product.name, which is the server's model.
  product: habana.ai/device.type
  count: habana.ai/device.count
  driver: habana.ai/driver.version

simulation:
  hardware:
    product: HL-225
    wrongProduct: HL-325L
    memoryMiB: 98304
    id: 'SIM{{printf "%07d" .Index}}'
    visibleEnv: HABANA_VISIBLE_DEVICES
    visibleID: '{{.Index}}'
    deviceFile: '/dev/accel/accel{{.Index}}'
    toolOutput:
      head: name, serial, bus_id, driver_version, memory.total [MiB], memory.used [MiB], utilization.aip [%]
      device: >-
        {{.Product}}, {{.ID}}, 0000:{{printf "%02x" .Index}}:00.0, simulated,
        {{.MemoryMiB}} MiB, {{.MemoryUsedMiB}} MiB, {{.LoadPercent}} %
  labels:
    habana.ai/device.type: GAUDI2
    habana.ai/driver.version: simulated
  taint: {key: habana.ai/gaudi, value: present, effect: PreferNoSchedule}
