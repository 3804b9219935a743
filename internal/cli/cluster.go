package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"remit.dev/remit/api/v1alpha1"
)

// clusterFlags are the flags of a command that talks to a cluster, with the person's own rights.
type clusterFlags struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

func addClusterFlags(command *cobra.Command) *clusterFlags {
	f := &clusterFlags{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	command.Flags().StringVar(&f.rules.ExplicitPath, "kubeconfig", "", "the kubeconfig `file`")
	command.Flags().StringVar(&f.overrides.CurrentContext, "context", "", "the kubeconfig's context")
	command.Flags().StringVar(&f.overrides.AuthInfo.Impersonate, "as", "", "a `user` to impersonate")
	command.Flags().StringVarP(&f.overrides.Context.Namespace, "namespace", "n", "", "the namespace (default: the context's)")
	return f
}

// cluster reaches Remit's objects in one namespace.
type cluster struct {
	client    *rest.RESTClient
	namespace string
}

func (f *clusterFlags) connect() (*cluster, error) {
	loaded := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.rules, &f.overrides)
	config, err := loaded.ClientConfig()
	if err != nil {
		return nil, err
	}
	namespace, _, err := loaded.Namespace()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config.APIPath, config.GroupVersion, config.QPS = "/apis", &v1alpha1.GroupVersion, -1
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	return &cluster{client: client, namespace: namespace}, err
}

func (c *cluster) get(ctx context.Context, resource, name string, into runtime.Object) error {
	return c.client.Get().Namespace(c.namespace).Resource(resource).Name(name).Do(ctx).Into(into)
}
