apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.reeve.dev
spec:
  group: reeve.dev
  names:
    kind: Policy
    plural: policies
    shortNames:
    - rpol
    singular: policy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.current.name
      name: Policy
      type: string
    - jsonPath: .status.current.revision
      name: Revision
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Chooses the component and the settings for the kind of decision that it is
          named after.
        properties:
          spec:
            default: {}
            properties:
              rollout:
                description: |-
                  How a new revision goes in force: `maxChanged` and `maxFailed`, each a count of nodes or a percent, and
                  `steps`, each with a `selector` or a `percent`, and perhaps a `wait`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              settings:
                description: The policy's settings, each a string, a number, a boolean, or a list of maps.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              source:
                anyOf:
                - required:
                  - builtin
                - required:
                  - configMap
                - required:
                  - oci
                description: "Where the component comes from. Left out, it is `builtin: {}`, the policy that comes with reeve."
                maxProperties: 1
                properties:
                  builtin:
                    properties:
                      name:
                        description: "`cel`, whose settings are expressions. Left out, it is the kind's own."
                        type: string
                    type: object
                  configMap:
                    properties:
                      key:
                        default: policy.wasm
                        description: >-
                          The entry of `binaryData` that holds the component. If it ends in `.gz`, it is
                          unpacked with gzip.
                        type: string
                      name:
                        description: A ConfigMap in the controller's namespace. A change to its content is followed.
                        type: string
                    required:
                    - name
                    type: object
                  oci:
                    description: A component in a registry. A tag is resolved once for each change of the spec.
                    properties:
                      caBundle:
                        description: Certificates in PEM to trust beside the system's.
                        maxLength: 65536
                        type: string
                      plainHttp:
                        description: Use no TLS.
                        type: boolean
                      pullSecret:
                        description: A Secret of type `kubernetes.io/dockerconfigjson` in the controller's namespace.
                        type: string
                      reference:
                        description: "`REGISTRY/REPOSITORY:TAG` or `REGISTRY/REPOSITORY@sha256:DIGEST`."
                        type: string
                    required:
                    - reference
                    type: object
                type: object
              suspend:
                default: false
                description: Make no decisions of this kind.
                type: boolean
            type: object
            x-kubernetes-map-type: atomic
          status:
            default: {}
            properties:
              conditions:
                description: >-
                  Accepted, once the spec has loaded; Ready, while the leader runs it; Used is
                  false while nothing asks it.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              current:
                description: The revision that every host runs, but on the nodes of a rollout.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              history:
                description: The last ten revisions, oldest first.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              observedGeneration:
                default: 0
                format: int64
                type: integer
              previous:
                description: The revision that a rollback returns to.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              request:
                description: The last `reeve policy promote` or `rollback`, and the leader's answer.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              rolledBackGeneration:
                description: While this is the spec's generation, the spec is set aside by a rollback.
                format: int64
                type: integer
              rollout:
                description: >-
                  The spec's revision while it is not in force everywhere, and how far it has
                  come.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              specDigest:
                description: Of the spec that was observed, leaving out `suspend`.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: >-
            a Policy is named one of lock-expiry, pod-order, taints, label-merge,
            gpu-placement, gpu-preemption, gpu-usage, gpu-request
          rule: >-
            self.metadata.name in ["lock-expiry", "pod-order", "taints", "label-merge",
            "gpu-placement", "gpu-preemption", "gpu-usage", "gpu-request"]
    served: true
    storage: true
    subresources:
      status: {}
