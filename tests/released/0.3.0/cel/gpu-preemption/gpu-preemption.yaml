builtin: cel
# Each rule's expressions are in CEL. They see pod, request, node, gpu, now, and tenant, which is each pod of a lower
# priority on the GPU in turn. With no rule, the built-in gpu-preemption decides.
rules:
  - name: protected
    when: |-
      tenant.pod.labels[?"preempt"].orValue("") == "never"
    allow: false
    reason: the pod is labelled preempt=never
  # The tenant with the highest score, from 0 to 10, goes first. After that the lowest priority does.
  - name: scratch-first
    score: |-
      tenant.pod.namespace == "scratch" ? 10 : 0
