package workload

import (
	"errors"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/link"
	"remit.dev/remit/internal/resolution"
)

// Policies says whether pods get a NetworkPolicy. It is a flag.Value.
type Policies int

// The choices. With PoliciesOn a work pod fails unless its policy is enforced.
const (
	PoliciesOn Policies = iota
	PoliciesOff
)

var policiesNames = []string{"on", "off"}

// String implements flag.Value.
func (p *Policies) String() string { return policiesNames[*p] }

// Set implements flag.Value.
func (p *Policies) Set(name string) error {
	i := slices.Index(policiesNames, name)
	if i < 0 {
		return errors.New("use on or off")
	}
	*p = Policies(i)
	return nil
}

// Policy returns the NetworkPolicy of an attempt's runner, which only its work pod may reach, or nil if policies are off.
func Policy(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, settings Settings) *networkingv1.NetworkPolicy {
	if settings.Policies == PoliciesOff {
		return nil
	}
	policy := closed(task, attempt, RoleRunner)
	if HasWorkPod(r, settings) {
		// Every port is open, so that nothing but the work pod's own policy can keep it from the canary.
		policy.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{PodSelector: selectPod(task, attempt, RoleWork)}}}}
	}
	return policy
}

// WorkPolicy returns the NetworkPolicy of an attempt's work pod, or nil if policies are off. Nothing reaches that
// pod, and it reaches only the runner's door and what its Executors declare.
func WorkPolicy(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, door link.Door, settings Settings) *networkingv1.NetworkPolicy {
	if settings.Policies == PoliciesOff {
		return nil
	}
	policy := closed(task, attempt, RoleWork)
	policy.Spec.PolicyTypes = append(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
	policy.Spec.Egress = append([]networkingv1.NetworkPolicyEgressRule{{
		To:    []networkingv1.NetworkPolicyPeer{{PodSelector: selectPod(task, attempt, RoleRunner)}},
		Ports: []networkingv1.NetworkPolicyPort{port(corev1.ProtocolTCP, int32(door.Address.Port()))},
	}}, egress(r)...)
	return policy
}

// closed returns a policy that lets nothing reach a pod. It has the name of that pod's Job.
func closed(task *v1alpha1.AgentTask, attempt int32, role Role) *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{ObjectMeta: objectMeta(task, attempt, role), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *selectPod(task, attempt, role), PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
	}}
}

func selectPod(task *v1alpha1.AgentTask, attempt int32, role Role) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{batchv1.JobNameLabel: JobName(task, attempt, role)}}
}

// egress returns what the work pod's Executors declare, and DNS if they declare anything.
func egress(r *resolution.Resolution) (rules []networkingv1.NetworkPolicyEgressRule) {
	_, atWork := tools(r, true)
	for _, e := range atWork {
		for _, to := range e.Spec.Egress {
			rule := networkingv1.NetworkPolicyEgressRule{To: []networkingv1.NetworkPolicyPeer{peer(to)}}
			for _, number := range to.Ports {
				rule.Ports = append(rule.Ports, port(corev1.ProtocolTCP, number))
			}
			rules = append(rules, rule)
		}
	}
	if len(rules) == 0 {
		return nil
	}
	// A cluster's resolver may be a pod, the node or a link-local address, so only its port can be named.
	const dns = 53
	return append(rules, networkingv1.NetworkPolicyEgressRule{Ports: []networkingv1.NetworkPolicyPort{port(corev1.ProtocolUDP, dns), port(corev1.ProtocolTCP, dns)}})
}

func peer(to v1alpha1.Egress) networkingv1.NetworkPolicyPeer {
	if to.CIDR != "" {
		return networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: to.CIDR}}
	}
	pods := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: to.PodLabels}}
	if to.Namespace != "" {
		pods.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: to.Namespace}}
	}
	return pods
}

func port(protocol corev1.Protocol, number int32) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(number))}
}
