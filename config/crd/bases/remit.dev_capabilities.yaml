---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: capabilities.remit.dev
spec:
  group: remit.dev
  names:
    categories:
    - remit
    kind: Capability
    listKind: CapabilityList
    plural: capabilities
    singular: capability
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.effect
      name: Effect
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Capability is an action that a contract can grant, such as repository.diff.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: CapabilitySpec is an action, and the ways in which it can
              be done.
            properties:
              bindings:
                description: Bindings are the ways of doing the action, in order of
                  preference.
                items:
                  description: |-
                    Binding is one way of doing a Capability's action. Its strings may hold ${…} expressions, in which
                    `input` is the call's input.
                  properties:
                    cli:
                      description: CLI runs a command. Its reply is {exitCode, stdout,
                        stderr}.
                      properties:
                        command:
                          description: |-
                            Command is the program and its arguments. An argument whose value is a list is repeated for each
                            item, and one that holds an absent input is dropped. No value may begin an argument with "-".
                          items:
                            type: string
                          maxItems: 256
                          minItems: 1
                          type: array
                        env:
                          additionalProperties:
                            type: string
                          description: Env adds environment variables, by name, to
                            those of the Executor.
                          maxProperties: 128
                          type: object
                        okExitCodes:
                          description: OKExitCodes are the exit codes that mean success.
                            The default is 0 alone.
                          items:
                            format: int32
                            maximum: 255
                            minimum: 0
                            type: integer
                          maxItems: 256
                          type: array
                        stdin:
                          description: Stdin is the command's standard input. A value
                            that is not a string is written as JSON.
                          type: string
                      required:
                      - command
                      type: object
                    executor:
                      description: Executor names the Executor that does the work.
                        It must have the binding's mechanism.
                      maxLength: 253
                      minLength: 1
                      type: string
                    mcp:
                      description: MCP calls a tool. Its reply is {text, data}.
                      properties:
                        arguments:
                          description: Arguments are the tool's arguments. The default
                            is the whole input.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        tool:
                          description: Tool is the tool's name on the server.
                          maxLength: 256
                          minLength: 1
                          type: string
                      required:
                      - tool
                      type: object
                    name:
                      description: Name tells this binding from the Capability's others.
                      maxLength: 63
                      minLength: 1
                      type: string
                    transform:
                      description: |-
                        Transform is a jq filter that makes the call's value from the reply. The default is .stdout
                        for cli, and for mcp the data if there is any, else the text.
                      maxLength: 16384
                      type: string
                  required:
                  - executor
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: exactly one of the fields in [cli mcp] must be set
                    rule: (has(self.cli)?1:0)+(has(self.mcp)?1:0) == 1
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              description:
                description: Description says what the action does.
                maxLength: 16384
                minLength: 1
                type: string
              effect:
                description: Effect is Read (changes nothing), Workspace (changes
                  only the task's files) or Write.
                enum:
                - Read
                - Workspace
                - Write
                type: string
              examples:
                description: Examples are requests that this action answers.
                items:
                  description: Example is a request that a Capability answers.
                  properties:
                    ask:
                      description: Ask is the request in words.
                      maxLength: 4096
                      type: string
                    with:
                      description: With is the input of the call that answers it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                maxItems: 64
                type: array
              input:
                description: |-
                  Input is the JSON Schema of a call's input. A string with `format: workspace-path` is refused
                  if it leads out of the workspace. A field that `properties` does not list is refused too, unless
                  the schema sets additionalProperties. Without a schema, any input is taken.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              output:
                description: Output is the JSON Schema of a call's value, whichever
                  binding made it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              timeout:
                description: Timeout is the longest that one call may take. The default
                  is 1m.
                maxLength: 32
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
              whenToUse:
                description: WhenToUse says in which situation this action is the
                  right one.
                maxLength: 4096
                type: string
            required:
            - bindings
            - description
            - effect
            type: object
          status:
            default:
              observedGeneration: -1
            description: CapabilityStatus says which bindings can be used.
            properties:
              bindings:
                description: Bindings has an entry for each binding of the spec.
                items:
                  description: BindingStatus says whether one binding can be used.
                  properties:
                    message:
                      description: Message says why it is not ready.
                      type: string
                    name:
                      description: Name is the binding's name.
                      type: string
                    ready:
                      description: Ready is true if a task could use the binding now.
                      type: boolean
                  required:
                  - name
                  - ready
                  type: object
                type: array
              conditions:
                description: Conditions always include Ready. Reconciling is present
                  while waiting can help, and Stalled when it can't.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
