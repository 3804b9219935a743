# A git server, whose one repository the ConfigMap `history` writes, and a Deployment that runs its newest commit.
apiVersion: v1
kind: Pod
metadata:
  name: git
  labels: {app: git}
spec:
  terminationGracePeriodSeconds: 0
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: git
      image: localhost/git:dev
      env:
        - {name: HOME, value: /tmp}
        - name: HISTORY
          valueFrom: {configMapKeyRef: {name: history, key: history.sh}}
      command:
        - sh
        - -ec
        - |
          git config --global user.name Demo
          git config --global user.email demo@example.com
          git init --quiet --initial-branch main /tmp/shop && cd /tmp/shop
          sh -c "$HISTORY"
          git clone --quiet --bare . /tmp/repositories/shop.git
          exec git daemon --export-all --base-path=/tmp/repositories
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata:
  name: git
spec:
  selector: {app: git}
  ports:
    - {port: 9418}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      terminationGracePeriodSeconds: 0
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: shop
          image: localhost/git:dev
          command:
            - sh
            - -ec
            - |
              # The git server may still be starting.
              until timeout 2 git ls-remote git://git/shop.git >/dev/null 2>&1; do sleep 0.2; done
              git clone --quiet git://git/shop.git /tmp/shop && cd /tmp/shop
              exec sh serve.sh
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
