# One of the extender's points is 400 of the scheduler's. What a pod asks for outweighs all ten points, and the plugins
# that spread by CPU, memory and images, with 300 between them, only break a tie.
plugins:
  score:
    enabled:
      - {name: TaintToleration, weight: 300}
      - {name: NodeAffinity, weight: 200}
      - {name: InterPodAffinity, weight: 200}
      - {name: PodTopologySpread, weight: 200}
pluginConfig:
  # Only the constraints that a pod states. The default constraints would spread every Deployment's pods.
  - {name: PodTopologySpread, args: {defaultingType: List}}
