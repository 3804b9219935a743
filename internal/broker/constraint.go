package broker

import (
	"cmp"
	"context"
	"slices"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/expr"
)

type constraint struct {
	name, description string
	deny              *expr.Expr
}

func compileConstraints(specs []v1alpha1.Constraint) ([]constraint, error) {
	var constraints []constraint
	for _, spec := range specs {
		if spec.Deny == "" {
			continue
		}
		deny, err := expr.Compile(spec.Deny)
		if err != nil {
			return nil, err
		}
		constraints = append(constraints, constraint{name: spec.Name, description: spec.Description, deny: deny})
	}
	return constraints, nil
}

// ordered reports whether a constraint looks at earlier calls, which must then have ended.
func (b *Broker) ordered() bool {
	return slices.ContainsFunc(b.constraints, func(c constraint) bool { return c.deny.Reads(expr.Observations) })
}

func (b *Broker) constrain(ctx context.Context, a *Admitted) error {
	if len(b.constraints) == 0 {
		return nil
	}
	vars := b.Vars.With(expr.Observations, b.Observations()).With(expr.Call, map[string]any{
		"capability": a.call.Capability, "effect": string(a.capability.Spec.Effect), "input": a.call.Input,
	})
	for _, c := range b.constraints {
		denied, err := c.deny.Bool(ctx, vars)
		if err != nil || denied {
			a.words.Text = "denied by the rule: " + cmp.Or(c.description, c.name)
		}
		switch {
		case err != nil:
			return deny("constraint %q denies the call, since it can't be evaluated: %v", c.name, err)
		case denied && c.description != "":
			return deny("constraint %q denies the call: %s", c.name, c.description)
		case denied:
			return deny("constraint %q denies the call: %s", c.name, c.deny.Source)
		}
	}
	return nil
}
