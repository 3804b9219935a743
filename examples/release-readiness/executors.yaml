# Who does the work. Neither image knows about Remit.
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata:
  name: git
spec:
  cli:
    image: localhost/git:dev
  workspace: ReadOnly
---
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata:
  name: files
spec:
  mcp:
    image: localhost/mcp-filesystem:dev # npm's @modelcontextprotocol/server-filesystem
    command: [mcp-server-filesystem, .]
  workspace: ReadOnly
