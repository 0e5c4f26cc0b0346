builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in lock-expiry does.
# They see node, lock and now.

# How long a lock stays in force.
ttl: |-
  lock.owner_pod != null && lock.owner_pod.priority >= 1000 ? duration("30m") : duration("5m")
# How long it stays in force while its owner waits for its devices.
max-wait: |-
  duration("1h")
