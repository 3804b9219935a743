package envtest_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/config/policy"
)

// secretUses has, for each field that names a Secret, a spec in which that field names "login".
func secretUses() map[string]string {
	const (
		ref     = `{name: login, key: token}`
		value   = `{secretKeyRef: ` + ref + `}`
		env     = `env: [{name: PLAIN, value: v}, {name: TOKEN, secretKeyRef: ` + ref + `}]`
		pull    = `imagePullSecrets: [{name: login}]`
		harness = `plan: {agent: {container: {image: i, command: [c], env: {A: b}, ` + pull + `}}}`
		oauth   = `tokenURL: "https://id.example.com/token", clientID: c, clientSecret: ` + value
	)
	uses := map[string]string{
		"AgentTask.requester.tokenSecretRef":                       with(taskSpec, `requester: {name: ME, tokenSecretRef: `+ref+`}`),
		"Executor.cli.env.secretKeyRef":                            `{cli: {image: i, ` + env + `}}`,
		"Executor.cli.imagePullSecrets":                            `{cli: {image: i, ` + pull + `}}`,
		"Executor.mcp.env.secretKeyRef":                            `{mcp: {image: i, command: [c], ` + env + `}}`,
		"Executor.mcp.imagePullSecrets":                            `{mcp: {image: i, command: [c], ` + pull + `}}`,
		"Knowledge.plan.agent.container.imagePullSecrets":          `{type: Blueprint, description: d, ` + harness + `}`,
		"KnowledgeContract.plan.agent.container.imagePullSecrets":  `{task: t, ` + harness + `}`,
		"AgentTask.contract.plan.agent.container.imagePullSecrets": `{contract: {task: t, ` + harness + `}}`,
	}
	for field, auth := range map[string]string{
		"bearer.secretKeyRef":             `bearer: ` + value,
		"header.secretKeyRef":             `header: {name: X-Key, secretKeyRef: ` + ref + `}`,
		"basic.password.secretKeyRef":     `basic: {username: u, password: ` + value + `}`,
		"oauth.clientSecret.secretKeyRef": `oauth: {` + oauth + `}`,
	} {
		uses["Executor.auth."+field] = `{http: {url: "https://example.com"}, auth: {` + auth + `}}`
		uses["Model.auth."+field] = with(modelSpec, `auth: {`+auth+`}`)
	}
	return uses
}

// secretFields returns the paths under a schema of the objects that have a name, in a field whose own name speaks of Secrets.
func secretFields(path string, schema *apiextensionsv1.JSONSchemaProps) (found []string) {
	field := strings.ToLower(path[strings.LastIndex(path, ".")+1:])
	_, hasName := schema.Properties["name"]
	switch {
	case schema.Items != nil:
		return secretFields(path, schema.Items.Schema)
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		return secretFields(path, schema.AdditionalProperties.Schema)
	case hasName && strings.Contains(field, "secret"), strings.HasSuffix(field, "secretname"):
		return []string{path}
	}
	for name, property := range schema.Properties {
		found = append(found, secretFields(path+"."+name, &property)...)
	}
	return found
}

func executorNaming(secrets ...string) string {
	var env []string
	for i, name := range secrets {
		env = append(env, fmt.Sprintf("{name: V%d, secretKeyRef: {name: %s, key: k}}", i, name))
	}
	return `{cli: {image: i, env: [` + strings.Join(env, ", ") + `]}}`
}

var _ = Describe("Access", func() {
	It("takes the right to read a Secret in every field of the CRDs that names one", func() {
		var fields []string
		for _, file := range must(filepath.Glob("../../config/crd/bases/*.yaml")) {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			Expect(yaml.Unmarshal(must(os.ReadFile(file)), crd)).To(Succeed())
			fields = append(fields, secretFields(crd.Spec.Names.Kind, new(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]))...)
		}
		uses := secretUses()
		Expect(fields).To(ConsistOf(slices.Collect(maps.Keys(uses))), "a field that names a Secret belongs in config/policy/credentials.yaml and in secretUses")

		without, reader := holderOf("remit-admin", "without"), holderOf("remit-admin", "reader")
		giveRight("without", "get", "", "secrets", "another")
		giveRight("reader", "get", "", "secrets", "login")
		for field, spec := range uses {
			kind, _, _ := strings.Cut(field, ".")
			Expect(without.Create(ctx, object(kind, "o", strings.ReplaceAll(spec, "ME", "without")))).To(beForbidden("get on secrets/login"), field)
			Expect(reader.Create(ctx, object(kind, "o", strings.ReplaceAll(spec, "ME", "reader")), client.DryRunAll)).To(Succeed(), field)
		}
		By("lending nobody the manager's own right")
		for _, field := range []string{"KnowledgeContract.plan.agent.container.imagePullSecrets", "AgentTask.contract.plan.agent.container.imagePullSecrets"} {
			kind, _, _ := strings.Cut(field, ".")
			Expect(asManager().Create(ctx, object(kind, "o", uses[field]))).To(beForbidden("the manager names no Secret"))
		}
	})

	It("checks a credential again when its address or image changes, and not when metadata does", func() {
		const token, account = `auth: {bearer: {secretKeyRef: {name: login, key: k}}}`, `auth: {serviceAccount: {name: deployer, audience: a}}`
		const server, moved = `{http: {url: "https://example.com"}}`, `{http: {url: "https://example.org"}}`
		for i, row := range []struct{ kind, spec, change, verb, resource, name string }{
			{"Executor", secretSpec, `{cli: {image: other}}`, "get", "secrets", "login"},
			{"Executor", with(server, token), moved, "get", "secrets", "login"},
			{"Model", with(modelSpec, token), `{url: "https://example.org"}`, "get", "secrets", "login"},
			{"Executor", with(server, account), moved, "create", "serviceaccounts/token", "deployer"},
			{"Model", with(modelSpec, account), `{url: "https://example.org"}`, "create", "serviceaccounts/token", "deployer"},
		} {
			name := fmt.Sprint("row-", i)
			user, o, refused := holderOf("remit-admin", name), create(row.kind, name, row.spec), beForbidden(row.verb+" on "+row.resource)
			Expect(user.Create(ctx, object(row.kind, "copy", row.spec))).To(refused)
			Expect(user.Patch(ctx, o, mergePatch(`metadata: {labels: {a: b}}`))).To(Succeed())
			Expect(user.Patch(ctx, o, mergePatch("spec: "+row.change))).To(refused)
			giveRight(name, row.verb, "", row.resource, row.name)
			Expect(user.Patch(ctx, o, mergePatch("spec: "+row.change))).To(Succeed())
		}
	})

	It("checks twelve Secrets one by one, however often they are named, and more only by a right to all", func() {
		var names []string
		for i := range 128 {
			names = append(names, fmt.Sprintf("s%d-%s", i, strings.Repeat("x", 240)))
		}
		user := client.NewDryRunClient(holderOf("remit-admin", "user"))
		naming := func(secrets ...string) error {
			return user.Create(ctx, object("Executor", "e", executorNaming(secrets...)))
		}
		giveRight("user", "get", "", "secrets", names[:13]...)
		Expect(naming(slices.Repeat(names[:12], 10)...)).To(Succeed())
		for place := range 12 {
			Expect(naming(slices.Insert(slices.Clone(names[:11]), place, "login")...)).To(beForbidden("get on secrets/login"))
		}
		Expect(naming(names[:13]...)).To(beForbidden("more than 12 Secrets"))
		Expect(naming(names...)).To(beForbidden("more than 12 Secrets"))
		giveRight("user", "get", "", "secrets")
		Expect(naming(names...)).To(Succeed())
	})

	It("starts no task while a policy or its binding is missing or does not deny", func() {
		installed := &admissionv1.ValidatingAdmissionPolicyList{}
		Expect(admin.List(ctx, installed, client.HasLabels{"app.kubernetes.io/part-of"})).To(Succeed())
		Expect(installed.Items).To(HaveLen(len(must(policy.Names()))))

		defer installPolicies()
		createCatalogue(executorSpec)
		task := createTask("task", taskSpec)
		jobOf(task, 1)
		meta := metav1.ObjectMeta{Name: "remit-approver"}
		binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: meta}
		held := func(message string) OmegaMatcher {
			return standAt(v1alpha1.PhasePending, v1alpha1.ReasonPoliciesMissing, message)
		}
		Expect(edit(binding, `{validationActions: [Warn]}`)).To(Succeed())
		Eventually(statusOf(task)).Should(held(`Binding "remit-approver" does not Deny`))
		Expect(admin.Delete(ctx, binding)).To(Succeed())
		Eventually(statusOf(task)).Should(held(`Binding "remit-approver" is missing`))
		Expect(admin.Delete(ctx, &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: meta})).To(Succeed())
		Eventually(statusOf(task)).Should(held(`Policy "remit-approver" is missing`))
		Eventually(statusOf(createTask("goal", goalSpec))).Should(held("remit-approver"))
		Eventually(jobs).Should(BeEmpty())

		installPolicies()
		run(task, 2)
	})
})
