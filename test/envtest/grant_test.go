package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("A Grant", func() {
	grant := func(nameOf, person string) client.Object {
		return object("Grant", v1alpha1.GrantName("crm", nameOf),
			fmt.Sprintf(`{person: %q, executor: crm, url: u, tokenURL: t, resource: r, clientID: c, tokens: {refresh: "the token"}}`, person))
	}

	It("is made and ended by its own person alone", func() {
		const one, two = "Öne@example.com", "two"
		first, second := holderOf("remit-submitter", one), holderOf("remit-submitter", two)
		Expect(second.Create(ctx, grant(one, one))).To(beForbidden("spec.person must be your own"))
		Expect(second.Create(ctx, grant(one, two))).To(beForbidden("a Grant's name is"))
		Expect(first.Create(ctx, grant(one, one))).To(Succeed())
		Expect(second.Delete(ctx, grant(one, one))).To(beForbidden("another person's"))
		// The error of a patch can quote what the patch copied, so no role may send one.
		copying := client.RawPatch(types.JSONPatchType, []byte(`[{"op": "copy", "from": "/spec/tokens/refresh", "path": "/metadata/generateName"}]`))
		for _, role := range []string{"remit-submitter", "remit-author", "remit-admin"} {
			Expect(holderOf(role, role).Patch(ctx, grant(one, one), copying)).To(beForbidden("cannot patch"))
		}
		Expect(first.Delete(ctx, grant(one, one))).To(Succeed())

		Expect(second.Create(ctx, grant(two, two))).To(Succeed())
		Expect(admin.Delete(ctx, grant(two, two))).To(Succeed())
	})
})
