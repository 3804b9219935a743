# A git server with one sample repository, git://git-host/shop.git, for examples/release-readiness and the tests.
apiVersion: v1
kind: Pod
metadata:
  name: git-host
  labels: {app: git-host}
spec:
  terminationGracePeriodSeconds: 0
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: git
      image: localhost/git:dev
      env:
        - {name: HOME, value: /tmp}
      command:
        - sh
        - -ec
        - |
          git config --global user.name Demo
          git config --global user.email demo@example.com
          git init --quiet --initial-branch main /tmp/shop && cd /tmp/shop
          commit() { git add . && git commit --quiet --message "$1"; }
          echo '# Shop' >README.md
          echo 'MIT License' >LICENSE
          commit 'Start the shop'
          printf '# Changelog\n\n## Unreleased\n\n- Add a basket.\n\n## 1.0.0\n' >CHANGELOG.md
          commit 'Add a basket'
          git switch --quiet --create half-merged
          printf '<<<<<<< ours\nprice = 3\n=======\nprice = 4\n>>>>>>> theirs\n' >prices.txt
          commit 'Merge the new prices'
          git switch --quiet main
          git clone --quiet --bare . /tmp/repositories/shop.git
          exec git daemon --export-all --base-path=/tmp/repositories
      readinessProbe: {tcpSocket: {port: 9418}, periodSeconds: 1}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata:
  name: git-host
spec:
  selector: {app: git-host}
  ports:
    - {port: 9418}
