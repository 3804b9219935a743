package controllers

import (
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/resolution"
)

// showMeasured is how long counts and latencies wait to be written, so that a busy Capability's status
// costs little. A change of health is written at once.
const showMeasured = 5 * time.Second

// observed takes a runner's observation into the health of what it used.
func (c *cluster) observed(namespace string, r *resolution.Resolution, o *record.Observation) {
	change := c.health.Observe(namespace, r, o, time.Now())
	for _, name := range change.Executors {
		c.executors.ring(requestFor(namespace, name), 0)
	}
	within := showMeasured
	if change.Drift {
		within = 0
	}
	if o.Binding != "" {
		c.capabilities.ring(requestFor(namespace, o.Capability), within)
	}
}

func requestFor(namespace, name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}
