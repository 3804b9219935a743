images:
  - kind: Deployment
    path: spec/template/metadata/annotations/remit.dev\/runner-image
