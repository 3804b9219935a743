# A model on this machine:
#
#   OLLAMA_CONTEXT_LENGTH=16384 ollama serve &
#   ollama pull qwen3:8b
#   remit run -f examples/agent --workspace . --files out
apiVersion: remit.dev/v1alpha1
kind: Model
metadata:
  name: local
spec:
  api: OpenAI
  url: http://127.0.0.1:11434/v1
  model: qwen3:8b
  contextTokens: 16384 # No more than the server's own: Ollama silently drops what doesn't fit.
