package secret

import "remit.dev/remit/api/v1alpha1"

// Token is the key under which a run is given a service account's token. No Secret can have its name.
func Token(account *v1alpha1.ServiceAccountAuth) v1alpha1.SecretKeyRef {
	return v1alpha1.SecretKeyRef{Reference: v1alpha1.Reference{Name: "serviceaccount:" + account.Name}, Key: account.Audience}
}
