package value

import (
	"maps"
	"slices"
)

// Map replaces the leaves and object keys of v for which replace says so. It copies only the lists and
// objects that change, and reports whether any did.
func Map(v any, replace func(leaf any) (any, bool)) (any, bool) {
	switch v := v.(type) {
	case []any:
		var list []any
		for i, item := range v {
			if mapped, changed := Map(item, replace); changed {
				if list == nil {
					list = slices.Clone(v)
				}
				list[i] = mapped
			}
		}
		if list == nil {
			return v, false
		}
		return list, true
	case map[string]any:
		var object map[string]any
		for key, field := range v {
			mapped, changed := Map(field, replace)
			name, renamed := replace(key)
			if changed || renamed {
				if object == nil {
					object = maps.Clone(v)
				}
				delete(object, key)
				object[Text(name)] = mapped
			}
		}
		if object == nil {
			return v, false
		}
		return object, true
	default:
		return replace(v)
	}
}
