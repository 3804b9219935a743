// Package e2e_test runs tasks in a real cluster, in which the manager runs under its own RBAC. `make test-e2e`
// provides that cluster.
//
// The kit_ files hold what specs are written with, and each other file is one topic. Every spec has a
// namespace of its own and runs beside others; one that disturbs the manager must be Serial.
package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"remit.dev/remit/api/v1alpha1"
)

var (
	ctx = context.Background()
	// root is the checkout, in which commands are run.
	root   string
	config *rest.Config
	// cluster reaches every namespace, and k8s only the spec's own, which is namespace.
	cluster, k8s client.Client
	namespace    string
)

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	// No spec asserts on speed, so this is only how long a failure takes to show.
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "e2e")
}

var _ = BeforeSuite(func() {
	Expect(os.Getenv("REMIT_CLUSTER")).NotTo(BeEmpty(), "this suite restarts the manager, so it runs only in the cluster of `make test-e2e`")
	root = filepath.Dir(strings.TrimSpace(succeed("go", "env", "GOMOD")))
	config = must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.QPS = -1
	Expect(v1alpha1.AddToScheme(scheme.Scheme)).To(Succeed())
	cluster = must(client.New(config, client.Options{}))
})

var _ = BeforeEach(func() {
	fresh := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "e2e-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	Expect(cluster.Create(ctx, fresh)).To(Succeed())
	DeferCleanup(func() { Expect(cluster.Delete(ctx, fresh)).To(Succeed()) })
	namespace, k8s = fresh.Name, client.NewNamespacedClient(cluster, fresh.Name)
	Eventually(current(&corev1.ServiceAccount{ObjectMeta: named("default")})).ShouldNot(BeNil())
})

var _ = AfterEach(func() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(kubectl("get", "remit,jobs,pods,events"))
		return
	}
	Eventually(pods).Should(BeEmpty(), "a task left its pod behind")
})
