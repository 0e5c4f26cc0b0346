builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in gpu-placement does.
# They see pod, request, node, gpus, now, and gpu, which is each healthy GPU with room in turn.

# Whether the pod may have this GPU.
allow: |-
  size(gpu.tenants) < 4
# 0 to 10. The GPU with the highest score wins, and the scheduler prefers its node.
score: |-
  10 - 10 * (gpu.room - request) / gpu.total
