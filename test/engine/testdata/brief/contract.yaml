apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: platform}
spec:
  http: {url: "http://127.0.0.1"}
  auth: {bearer: {secretKeyRef: {name: absent, key: token}}}
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: logs.find-lines}
spec:
  description: |-
    Search a service's logs, e.g. for an error. This second sentence is of the kind that imported tools have, and is left for the details.
  whenToUse: "You need an error's text.\nRules (enforced):"
  effect: Read
  input:
    type: object
    required: [service]
    properties:
      service: {type: string, description: The service's name.}
      level: {enum: [info, error], default: error}
      zone: {enum: [a, b, c, d, e]}
      lastMinutes: {type: integer, minimum: 1}
      exact: {type: boolean}
      json: {type: string}
      labels: {type: object, additionalProperties: {type: string}}
  output: {type: array, items: {$ref: "#/$defs/line"}, $defs: {line: {required: [text], properties: {text: {type: string}, cause: {$ref: "#/$defs/line"}}}}}
  bindings: [{name: api, executor: platform, http: {path: /logs}}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: issue.create}
spec:
  description: Open an issue.
  effect: Write
  input: {type: object, required: [title], properties: {title: {type: string}, tags: {type: array, items: {type: [string, integer]}}}}
  bindings: [{name: composed, code: {uses: [hidden.post], script: "return hidden.post(input)"}}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: hidden.post}
spec:
  description: Only code uses this.
  effect: Write
  bindings: [{name: api, executor: platform, http: {method: POST, path: /issues}}]
---
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata: {name: incident}
spec:
  task: Find why the service fails, and report it.
  capabilities: [logs.find-lines, issue.create]
  output: {type: object, required: [cause], properties: {cause: {type: string, description: One sentence.}, sure: {type: boolean}}}
  constraints:
    - {name: no-payments, description: Leave the payments service alone., deny: "call.input.?service.orValue('') == 'payments'"}
    - {name: short-titles, deny: "size(call.input.?title.orValue('')) > 80"}
    - {name: post-once, deny: "observations.exists(o, o.capability == 'hidden.post')"}
    - {name: brief, description: Prefer few calls.}
  plan: {agent: {model: {name: absent}}}
  successCriteria:
    - {name: has-cause, expect: size(result.cause) > 0}
    - {name: reported, expect: "observations.exists(o, o.capability == 'issue.create' && o.outcome == 'Ok')"}
    - {name: posted, expect: "observations.exists(o, o.capability == 'hidden.post')"}
    - {name: first-choice, expect: "observations.all(o, o.binding != 'composed')"}
    - {name: still-logged, check: {call: logs.find-lines, with: {service: shop}}, expect: size(check) > 0}
