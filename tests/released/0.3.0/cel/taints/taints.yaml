builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in taints does.
# They see node, cnr, health, current, now, and agent_down, which is true where the built-in would taint.

# Whether to keep new reclaimed work off the node.
taint: |-
  agent_down || health.cordoned
# Whether to evict the reclaimed pods of a tainted node.
evict: |-
  false
# Why it is tainted.
reason: |-
  agent_down ? "an agent is down" : "the node is cordoned"
