// Package crd embeds the CustomResourceDefinitions, so that manifests can be held to them without a cluster.
package crd

import "embed"

// Bases holds the generated definitions, as bases/remit.dev_PLURAL.yaml.
//
//go:embed bases/*.yaml
var Bases embed.FS
