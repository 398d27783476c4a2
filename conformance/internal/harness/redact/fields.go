package redact

import "reflect"

// Fields redacts, in place, every string that pointer reaches through exported fields, pointers and slices, as in a
// *reports.Report. Named string types are enumerations, and stay as they are.
func (r *Redactor) Fields(pointer any) { r.walk(reflect.ValueOf(pointer)) }

func (r *Redactor) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Type() == reflect.TypeFor[string]() {
			v.SetString(r.String(v.String()))
		}
	case reflect.Pointer:
		r.walk(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				r.walk(v.Field(i))
			}
		}
	}
}
