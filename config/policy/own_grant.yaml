# A Grant is its person's alone. Its name is held to v1alpha1.GrantName, so that nobody can take another's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: remit-own-grant
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [remit.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [grants]}
  matchConditions:
    - name: not-the-manager
      expression: request.userInfo.username != 'system:serviceaccount:remit-system:remit-manager'
  validations:
    - expression: object == null || object.spec.person == request.userInfo.username
      message: "spec.person must be your own user name, which `kubectl auth whoami` prints"
      reason: Forbidden
    - expression: object == null || object.metadata.name == '%s.%x'.format([object.spec.executor, object.spec.person])
      message: "a Grant's name is its executor, a dot, and its person in hexadecimal; `remit connect` makes one"
      reason: Forbidden
    # Whoever may delete them all, as the namespace controller does, may delete one.
    - expression: >-
        oldObject == null || oldObject.spec.person == request.userInfo.username ||
        object == null && authorizer.group('remit.dev').resource('grants').namespace(request.namespace).check('deletecollection').allowed()
      message: this Grant is another person's
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: remit-own-grant
spec:
  policyName: remit-own-grant
  validationActions: [Deny]
