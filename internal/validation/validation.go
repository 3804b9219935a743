// Package validation judges a run's success criteria, once its work has stopped.
package validation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/broker"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/value"
)

const maxMessage = 320

// Run records a verdict on each criterion. It returns an error only if the run can't go on.
func Run(ctx context.Context, criteria []v1alpha1.Criterion, result any, b *broker.Broker) error {
	// Every criterion sees the same observations: those of the work, and none of a check.
	vars := b.Vars.With(expr.Result, result).With(expr.Observations, b.Observations())
	for i := range criteria {
		verdict := v1alpha1.CriterionStatus{Name: criteria[i].Name, Passed: true}
		if err := judge(ctx, &criteria[i], vars, b); err != nil {
			reason := record.FailureOf(err, "").Reason
			if ctx.Err() != nil || reason == v1alpha1.ReasonBudgetExceeded || reason == v1alpha1.ReasonRecordFull {
				return fmt.Errorf("criterion %q: %w", verdict.Name, err)
			}
			verdict.Passed, verdict.Message = false, value.Line(err.Error(), maxMessage)
		}
		b.Record.Write(record.Entry{Criterion: &verdict})
	}
	return nil
}

// judge returns why a criterion does not hold, or nil.
func judge(ctx context.Context, criterion *v1alpha1.Criterion, vars *expr.Vars, b *broker.Broker) error {
	if check := criterion.Check; check != nil {
		input, err := expr.ExpandObject(ctx, value.ObjectOf(check.With), vars)
		if err != nil {
			return err
		}
		answer, err := b.Call(ctx, broker.Call{Capability: check.Call, Input: input, Criterion: criterion.Name})
		if err != nil {
			return fmt.Errorf("its check, %s, failed: %w", check.Call, err)
		}
		vars = vars.With(expr.Check, answer.Value)
	}
	expect, err := expr.Compile(criterion.Expect)
	if err != nil {
		return err
	}
	passed, err := expect.Bool(ctx, vars)
	if err == nil && !passed {
		return fmt.Errorf("expected %s%s", value.Line(expect.Source, 120), evidence(expect, vars))
	}
	return err
}

// evidence shows the values that made an expectation false.
func evidence(expect *expr.Expr, vars *expr.Vars) string {
	var facts []string
	for _, ref := range expect.Refs {
		v, found := ref.Lookup(vars)
		if found < len(ref.Path) || ref.Variable != expr.Result && ref.Variable != expr.Check {
			continue
		}
		if fact := fmt.Sprintf("%s is %s", ref, value.Line(value.Own(value.Encode(v)), 120)); !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	if len(facts) == 0 {
		return ""
	}
	return ", but " + strings.Join(facts, " and ")
}
