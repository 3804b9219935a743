# What both contracts of this folder may call.
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: text.words
spec:
  description: Count the words of a text.
  effect: Read
  input:
    type: object
    required: [text]
    properties:
      text: {type: string}
  output: {type: integer}
  bindings:
    - name: code
      code:
        script: return input.text.split(/\s+/).filter(Boolean).length
