builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in gpu-usage does.
# They see node, gpu, now, and tenant, which is each pod with a share of the GPU in turn. Memory is in MiB.

# Whether the pod gets an Event.
warn: |-
  tenant.used > tenant.share + 256
# Whether to evict it. This is asked only for a pod that is over its share.
evict: |-
  tenant.used > 2 * tenant.share && tenant.over_for >= duration("5m")
