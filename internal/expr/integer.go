package expr

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

var hugeType = types.NewObjectType("huge integer", traits.ComparerType)

// huge is an integer past 64 bits. As a double it would equal its neighbours, so it can only be compared,
// passed on, and converted on request.
type huge json.Number

func (h huge) Type() ref.Type { return hugeType }
func (h huge) Value() any     { return json.Number(h) }

func (h huge) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("%s is too large for %s", h, to)
}

func (h huge) ConvertToType(to ref.Type) ref.Val {
	if to == types.StringType || to == types.DoubleType {
		return types.String(h).ConvertToType(to)
	}
	return types.NewErr("%s is too large for %s", h, to.TypeName())
}

func (h huge) Equal(other ref.Val) ref.Val { return types.Bool(h.Compare(other) == types.IntZero) }

func (h huge) Compare(other ref.Val) ref.Val {
	switch other.(type) {
	case huge, types.Int, types.Uint, types.Double:
		left, leftOK := new(big.Rat).SetString(string(h))
		if right, ok := new(big.Rat).SetString(fmt.Sprint(other.Value())); ok && leftOK {
			return types.Int(left.Cmp(right))
		}
	}
	return types.MaybeNoSuchOverloadErr(other)
}
