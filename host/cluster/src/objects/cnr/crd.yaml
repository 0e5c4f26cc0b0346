apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: customnoderesources.node.katalyst.kubewharf.io
spec:
  group: node.katalyst.kubewharf.io
  scope: Cluster
  names:
    kind: CustomNodeResource
    plural: customnoderesources
    singular: customnoderesource
    shortNames: [kcnr]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A stand-in for Katalyst's CRD. It spells out the taints, and keeps all else as it is given.
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                taints:
                  type: array
                  items:
                    type: object
                    required: [key, effect, qosLevel]
                    properties:
                      key: {type: string}
                      value: {type: string}
                      effect: {type: string}
                      qosLevel:
                        type: string
                        enum: [reclaimed_cores, shared_cores, dedicated_cores, system_cores]
                      timeAdded: {type: string, format: date-time}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
